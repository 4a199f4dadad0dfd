// A zoomable spectrogram of one window, with some of the time around it.

import { clamp, make, onDrag, surface } from "./dom.js";
import { picture, scan } from "./server.js";
import { baseName, clock, hertz, seconds, ticks, timeTicks, when } from "./words.js";

const MARGIN = { left: 52, right: 10, top: 6, bottom: 20 };
const CONTEXT = 0.25; // of a window, on each side
const MIN_SAMPLES = 64;
const MIN_HZ = 2;
const MAX_PIXELS = 1600;
const SETTLE_MS = 70;

export const display = { kind: "magnitude" };

/** The longest view that the server will draw, up to a frequency. */
function longest_s(sample_rate, high_hz) {
  const { samples, low_band_share, low_band_samples } = scan.limits;
  return (high_hz <= low_band_share * sample_rate ? low_band_samples : samples) / sample_rate;
}

function initialView(window, context = CONTEXT) {
  const room_s = (longest_s(window.sample_rate, window.high_hz) - window.end_s + window.start_s) / 2;
  const extra_s = Math.min(room_s, context * (window.end_s - window.start_s));
  const start_s = Math.max(0, window.start_s - extra_s);
  const end_s = Math.min(window.duration_s, window.end_s + extra_s);
  return { start_s, end_s, low_hz: window.low_hz, high_hz: window.high_hz };
}

function fetchPicture({ file_id, channel }, view, width, height) {
  const scale = Math.min(devicePixelRatio, MAX_PIXELS / width);
  [width, height] = [width, height].map((size) => Math.max(16, Math.round(size * scale)));
  return picture({ file_id, channel, ...view, kind: display.kind, width, height });
}

/** Fills a small canvas with a window's picture, or leaves it dark if there is none. */
export async function drawThumbnail(canvas, window) {
  const { pen, width, height } = surface(canvas);
  if (!width) return;
  const image = await fetchPicture(window, initialView(window, 0), width, height).catch(() => null);
  if (image) pen.drawImage(image, 0, 0, width, height);
}

/** Moves and cuts a span so that it lies from 0 to `top`, with a size from `least` to `most`. */
function fit(low, high, top, least, most = top) {
  const size = Math.min(top, clamp(high - low, least, most));
  const from = clamp((low + high - size) / 2, 0, top - size);
  return [from, Math.min(top, from + size)];
}

export class Pane {
  window = null;
  view = null;
  #image = null;
  #box = null;
  #requestId = 0;
  #timer = 0;

  constructor(root, onUse = () => {}) {
    this.root = root;
    this.caption = make("div", "caption");
    this.canvas = make("canvas");
    this.message = make("p");
    this.file = make("span");
    this.readout = make("span");
    root.append(this.caption, make("div", "plot", this.canvas, this.message), make("div", "source", this.file, this.readout));
    root.addEventListener("pointerdown", onUse);
    new ResizeObserver(() => this.#change(this.view)).observe(this.canvas);
    this.#listen();
  }

  /** Resolves once the picture is drawn. `window` may be missing. */
  show(window, heading, detail = "") {
    this.window = window;
    this.view = window && initialView(window);
    this.#image = null;
    this.caption.replaceChildren(make("b", "", heading), detail);
    this.file.textContent = window ? baseName(window.file) + (window.channels > 1 ? `, channel ${window.channel}` : "") : "";
    this.file.title = window?.file ?? "";
    this.readout.textContent = window ? when(window) : "";
    this.message.textContent = "";
    this.draw();
    return this.load();
  }

  prepare(window) {
    const { width, height } = this.#plot;
    return window && width > 0 ? fetchPicture(window, initialView(window), width, height).catch(() => {}) : null;
  }

  async load() {
    const { window, view } = this;
    const { width, height } = this.#plot;
    const requestId = ++this.#requestId;
    this.root.dataset.state = window ? "loading" : "empty";
    if (!window || width <= 0) return;
    dispatchEvent(new Event("viewed"));
    const answer = await fetchPicture(window, view, width, height).catch((error) => error);
    if (requestId !== this.#requestId) return;
    const failed = answer instanceof Error;
    this.#image = failed ? null : { bitmap: answer, view };
    this.message.textContent = failed ? answer.message : "";
    this.draw();
    this.root.dataset.state = failed ? "failed" : "ready";
  }

  /** A factor below 1 zooms in, about a point given as a share of the view. */
  zoom(factor, { axis = "time", about = 0.5 } = {}) {
    if (!this.view) return;
    const [low, high] = axis === "time" ? ["start_s", "end_s"] : ["low_hz", "high_hz"];
    const size = this.view[high] - this.view[low];
    const from = this.view[low] + about * size * (1 - factor);
    this.#change({ ...this.view, [low]: from, [high]: from + size * factor });
  }

  reset() {
    if (this.window) this.#change(initialView(this.window));
  }

  showEveryFrequency() {
    if (this.window) this.#change({ ...this.view, low_hz: 0, high_hz: this.window.sample_rate / 2 });
  }

  draw(playhead_s = null) {
    const { pen } = surface(this.canvas);
    if (!this.view) return;
    const { width, height } = this.#plot;
    const { start_s, end_s, low_hz, high_hz } = this.view;
    const x = (time_s) => ((time_s - start_s) / (end_s - start_s)) * width;
    const y = (hz) => ((high_hz - hz) / (high_hz - low_hz)) * height;
    pen.translate(MARGIN.left, MARGIN.top);
    this.#drawAxes(pen, x, y);
    pen.rect(0, 0, width, height);
    pen.clip();
    pen.fillStyle = "#000";
    pen.fillRect(0, 0, width, height);
    if (this.#image) {
      // Until the new picture comes, the old one is stretched to where it belongs.
      const { bitmap, view: old } = this.#image;
      pen.drawImage(bitmap, x(old.start_s), y(old.high_hz), x(old.end_s) - x(old.start_s), y(old.low_hz) - y(old.high_hz));
    }
    const [left, right] = [x(this.window.start_s), x(this.window.end_s)];
    pen.fillStyle = "#fff";
    pen.fillRect(left, 0, right - left, 2);
    for (const edge of [left, right - 2]) for (const top of [0, height - 10]) pen.fillRect(edge, top, 2, 10);
    pen.fillStyle = "#ffffff55";
    for (const edge of [left, right - 1]) pen.fillRect(edge, 0, 1, height);
    pen.fillStyle = pen.strokeStyle = "#56b4e9";
    if (playhead_s !== null) pen.fillRect(x(playhead_s) - 1, 0, 2, height);
    if (this.#box) pen.strokeRect(...this.#box);
  }

  get #plot() {
    const { clientWidth, clientHeight } = this.canvas;
    return { width: clientWidth - MARGIN.left - MARGIN.right, height: clientHeight - MARGIN.top - MARGIN.bottom };
  }

  get #origin_s() {
    return this.window.file_time ? seconds(this.window.file_time) : 0;
  }

  #drawAxes(pen, x, y) {
    const { width, height } = this.#plot;
    const { start_s, end_s, low_hz, high_hz } = this.view;
    const origin_s = this.#origin_s;
    pen.fillStyle = "#aab3be";
    pen.textAlign = "right";
    for (const hz of ticks(low_hz, high_hz, height / 36)) {
      pen.fillRect(-4, y(hz) - 0.5, 4, 1);
      pen.fillText(hertz(hz), -7, y(hz), MARGIN.left - 9);
    }
    pen.textAlign = "center";
    for (const [time_s, text] of timeTicks(origin_s + start_s, origin_s + end_s, width / 90, this.window.file_time)) {
      const at = x(time_s - origin_s);
      pen.fillRect(at - 0.5, height, 1, 4);
      if (at + pen.measureText(text).width / 2 < width + MARGIN.right) pen.fillText(text, at, height + 12);
    }
  }

  #change(view) {
    if (!view) return;
    const { duration_s, sample_rate } = this.window;
    const [low_hz, high_hz] = fit(view.low_hz, view.high_hz, sample_rate / 2, MIN_HZ);
    const [start_s, end_s] = fit(view.start_s, view.end_s, duration_s, MIN_SAMPLES / sample_rate, longest_s(sample_rate, high_hz));
    if (view !== this.view) this.view = { start_s, end_s, low_hz, high_hz };
    this.root.dataset.state = "loading";
    this.draw();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.load(), SETTLE_MS);
  }

  #shares({ x, y }) {
    const { width, height } = this.#plot;
    return [clamp((x - MARGIN.left) / width, 0, 1), clamp(1 - (y - MARGIN.top) / height, 0, 1)];
  }

  #at(point, { start_s, end_s, low_hz, high_hz } = this.view) {
    const [across, up] = this.#shares(point);
    return [start_s + across * (end_s - start_s), low_hz + up * (high_hz - low_hz)];
  }

  #listen() {
    const { canvas } = this;
    let before = null;
    canvas.addEventListener("pointerdown", () => (before = this.view));
    canvas.addEventListener("dblclick", () => this.reset());
    onDrag(canvas, {
      move: (from, to) => {
        if (!before) return;
        if (from.shift) return this.#pan(before, from, to);
        this.#box = [from.x - MARGIN.left, from.y - MARGIN.top, to.x - from.x, to.y - from.y];
        this.draw();
      },
      end: (from, to) => {
        this.#box = null;
        if (before && !from.shift) this.#zoomTo(from, to);
      },
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const [across, up] = this.#shares({ x: event.offsetX, y: event.offsetY });
      const factor = 2 ** (clamp(event.deltaY || event.deltaX, -100, 100) / 300);
      this.zoom(factor, event.shiftKey ? { axis: "frequency", about: up } : { about: across });
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!this.view) return;
      const [time_s, hz] = this.#at({ x: event.offsetX, y: event.offsetY });
      const time = this.window.file_time ? `${clock(this.#origin_s + time_s, 3)} · ` : "";
      this.readout.textContent = `${hertz(hz)} · ${time}${time_s.toFixed(3)} s`;
    });
    canvas.addEventListener("pointerleave", () => (this.readout.textContent = this.window ? when(this.window) : ""));
  }

  #pan(view, from, to) {
    const [[from_s, from_hz], [to_s, to_hz]] = [this.#at(from, view), this.#at(to, view)];
    const [by_s, by_hz] = [from_s - to_s, from_hz - to_hz];
    this.#change({ start_s: view.start_s + by_s, end_s: view.end_s + by_s, low_hz: view.low_hz + by_hz, high_hz: view.high_hz + by_hz });
  }

  /** A box that is flat or narrow zooms along its length only. */
  #zoomTo(from, to) {
    const [[from_s, from_hz], [to_s, to_hz]] = [this.#at(from), this.#at(to)];
    const view = { ...this.view };
    if (Math.abs(to.x - from.x) > 12) Object.assign(view, { start_s: Math.min(from_s, to_s), end_s: Math.max(from_s, to_s) });
    if (Math.abs(to.y - from.y) > 12) Object.assign(view, { low_hz: Math.min(from_hz, to_hz), high_hz: Math.max(from_hz, to_hz) });
    this.#change(view);
  }
}
