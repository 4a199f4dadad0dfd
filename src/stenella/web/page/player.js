// Playing what a pane shows, slowed down or sped up.

import { $, clamp } from "./dom.js";
import { sound } from "./server.js";

const SPEEDS = [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, 32, 64];
const AUDIBLE_HZ = [500, 12000]; // a band should reach the first, and begin below the second
const chosenSpeeds = new Map(); // by scope: a speed for dolphins' clicks would not suit fin whales
const audio = new Audio();
let playing = null;

const named = (speed) => (speed < 1 ? `${1 / speed}× slower` : speed > 1 ? `${speed}× faster` : "True speed");
$("speed").append(new Option("Auto speed", ""), ...SPEEDS.map((speed) => new Option(named(speed), speed)));

function autoSpeed({ low_hz, high_hz }) {
  const [reach_hz, limit_hz] = AUDIBLE_HZ;
  if (low_hz > limit_hz) return SPEEDS.findLast((speed) => high_hz * speed <= limit_hz) ?? SPEEDS[0];
  return SPEEDS.find((speed) => speed >= 1 && high_hz * speed >= reach_hz) ?? SPEEDS.at(-1);
}

let shownScope = null;
const speedFor = ({ window, view }) => chosenSpeeds.get(window.scope) || autoSpeed(view);
$("speed").addEventListener("change", () => chosenSpeeds.set(shownScope, +$("speed").value));

/** Sets the menu to the speed at which a pane would play. */
export function showSpeed({ window, view }) {
  if (!window) return;
  shownScope = window.scope;
  $("speed").options[0].text = `Auto: ${named(autoSpeed(view)).toLowerCase()}`;
  $("speed").value = chosenSpeeds.get(shownScope) || "";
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
  const speed = speedFor(pane);
  const playback = (playing = { pane });
  $("play").textContent = "Stop";
  try {
    const wav = await sound({ file_id: window.file_id, channel: window.channel, ...view, speed });
    if (playing !== playback) return;
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(wav);
    await audio.play();
  } catch (error) {
    if (playing !== playback) return;
    stop();
    throw error;
  }
  const follow = () => {
    if (playing !== playback) return;
    if (audio.ended || pane.window !== window) return stop();
    pane.draw(view.start_s + audio.currentTime * speed);
    requestAnimationFrame(follow);
  };
  follow();
}

/** Takes the next speed up or down, and plays at it. */
export function shift(pane, by) {
  if (!pane.view) return;
  chosenSpeeds.set(pane.window.scope, SPEEDS[clamp(SPEEDS.indexOf(speedFor(pane)) + by, 0, SPEEDS.length - 1)]);
  showSpeed(pane);
  stop();
  return toggle(pane);
}
