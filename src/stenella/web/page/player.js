// Playing what a pane shows, slowed down or sped up.

import { $, clamp } from "./dom.js";
import { sound } from "./server.js";

const SPEEDS = [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, 32, 64];
const AUDIBLE_HZ = [1500, 12000]; // a band should reach the first, and begin below the second
const audio = new Audio();
let playing = null;

const named = (speed) => (speed < 1 ? `${1 / speed}× slower` : speed > 1 ? `${speed}× faster` : "True speed");
$("speed").append(new Option("Auto speed", ""), ...SPEEDS.map((speed) => new Option(named(speed), speed)));

function speedFor({ low_hz, high_hz }) {
  if ($("speed").value) return +$("speed").value;
  const [reach_hz, limit_hz] = AUDIBLE_HZ;
  if (low_hz > limit_hz) return SPEEDS.findLast((speed) => high_hz * speed <= limit_hz) ?? SPEEDS[0];
  return SPEEDS.find((speed) => speed >= 1 && high_hz * speed >= reach_hz) ?? SPEEDS.at(-1);
}

export function stop() {
  audio.pause();
  playing?.pane.draw();
  playing = null;
  $("play").textContent = "Play";
}

export async function toggle(pane) {
  if (playing || !pane.window) return stop();
  const { window, view } = pane;
  const speed = speedFor(view);
  const turn = (playing = { pane });
  $("play").textContent = "Stop";
  $("speed").options[0].text = $("speed").value ? "Auto speed" : `Auto: ${named(speed).toLowerCase()}`;
  try {
    const wav = await sound({ file_id: window.file_id, channel: window.channel, ...view, speed });
    if (playing !== turn) return;
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(wav);
    await audio.play();
  } catch (error) {
    if (playing !== turn) return;
    stop();
    throw error;
  }
  const follow = () => {
    if (playing !== turn) return;
    if (audio.ended || pane.window !== window) return stop();
    pane.draw(view.start_s + audio.currentTime * speed);
    requestAnimationFrame(follow);
  };
  follow();
}

/** Takes the next speed up or down, and plays at it. */
export function shift(pane, by) {
  if (!pane.view) return;
  $("speed").value = SPEEDS[clamp(SPEEDS.indexOf(speedFor(pane.view)) + by, 0, SPEEDS.length - 1)];
  stop();
  return toggle(pane);
}
