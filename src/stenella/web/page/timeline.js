// The encounters along time, over their effort. Each scope has its own lane at each site.

import { clamp, colour, onDrag, surface } from "./dom.js";
import { scan } from "./server.js";
import { date, timeTicks } from "./words.js";

const LEFT = 160;
const RIGHT = 14;
const TOP = 7;
const AXIS = 20;
const LANE = 24;
const ALL_LANES = 96; // lanes shrink to fit in this height, down to `MIN_LANE`
const MIN_LANE = 4;
const TEXT_HEIGHT = 10;
const TONES = ["rejected", "accepted", "confirmed", "partial", "open"]; // the last is drawn on top

const laneKey = (site, timed, scope) => JSON.stringify([site, timed, scope]);
const shortened = (name, length) => (name.length > length ? `…${name.slice(1 - length)}` : name);

export class Timeline {
  #lanes = [];
  #items = [];
  #chosen = null;
  #range = null;
  #brush = null;

  constructor(canvas, { onChoose, onRange }) {
    this.canvas = canvas;
    new ResizeObserver(() => this.draw()).observe(canvas);
    onDrag(canvas, {
      move: (from, to) => {
        this.#brush = [from.x, to.x];
        this.draw();
      },
      end: (from, to) => {
        const lane = this.#lanes.find(({ timed }) => timed);
        this.#brush = null;
        const range = lane && [from.x, to.x].sort((a, b) => a - b).map((x) => this.#time(lane, x));
        if (range && range[1] - range[0] > 1) onRange(range);
        else this.draw();
      },
      click: (point) => {
        const nearest = this.#nearest(point);
        if (nearest) onChoose(nearest);
      },
    });
  }

  /** Lanes with a clock share an axis, which `range` can narrow. Each of the others has its own. */
  set(lanes, items, range) {
    const extent = (some) => [Math.min(...some.map(({ spans }) => spans[0][0])), Math.max(...some.map(({ spans }) => spans.at(-1)[1]))];
    const timed = lanes.filter((lane) => lane.timed);
    this.#range = timed.length ? (range ?? extent(timed)) : null;
    this.#lanes = (range ? timed : lanes).map((lane) => ({ ...lane, range: lane.timed ? this.#range : extent([lane]) }));
    const rows = new Map(this.#lanes.map(({ site, timed, scope }, row) => [laneKey(site, timed, scope), row]));
    this.#items = items.map((item) => [item, rows.get(laneKey(item.site, Boolean(item.start_time), item.scope))]);
    this.canvas.style.height = `${TOP + this.#laneHeight * this.#lanes.length + AXIS}px`;
  }

  draw(chosen = this.#chosen) {
    this.#chosen = chosen;
    const { pen, width, height } = surface(this.canvas);
    const tall = this.#laneHeight;
    const gap = Math.min(4, tall / 5);
    const bar = (row, from_s, to_s, least) => {
      const [left, right] = [from_s, to_s].map((time_s) => clamp(this.#x(this.#lanes[row], time_s, width), LEFT, width - RIGHT));
      const wide = Math.max(least, right - left);
      return [(left + right - wide) / 2, TOP + row * tall, wide, tall - gap];
    };
    this.#lanes.forEach(({ spans, range }, row) => {
      pen.fillStyle = "#d2dce6";
      for (const [from_s, to_s] of spans) if (to_s > range[0] && from_s < range[1]) pen.fillRect(...bar(row, from_s, to_s, 1));
      this.#drawName(pen, row, TOP + (row + 0.5) * tall - gap / 2);
    });
    for (const tone of TONES) {
      pen.fillStyle = colour(tone);
      for (const [item, row] of this.#items) {
        if ((item.verdict ?? "open") !== tone) continue;
        const [x, y, wide, high] = bar(row, item.from_s, item.to_s, 3);
        const share = clamp(Math.log10(item.windows) / 3, 0.35, 1); // full at a thousand windows
        pen.fillRect(x, y + high * (1 - share), wide, high * share);
      }
    }
    const [, row] = this.#items.find(([item]) => item === chosen) ?? [];
    if (row !== undefined) {
      const [x, y, wide, high] = bar(row, chosen.from_s, chosen.to_s, 3);
      pen.strokeStyle = "#56b4e9";
      pen.lineWidth = 2;
      pen.strokeRect(x - 2.5, y - 2.5, wide + 5, high + 5);
    }
    this.#drawAxis(pen, width, height);
    pen.fillStyle = "#56b4e955";
    if (this.#brush) pen.fillRect(this.#brush[0], 0, this.#brush[1] - this.#brush[0], height);
  }

  get #laneHeight() {
    return clamp(ALL_LANES / this.#lanes.length, MIN_LANE, LANE);
  }

  /** A site is named beside its first lane. If the scan has several scopes, so is each of those. */
  #drawName(pen, row, y) {
    const { site, timed, scope } = this.#lanes[row];
    const siteLanes = this.#lanes.filter((lane) => lane.site === site && lane.timed === timed);
    const namesScopes = scan.scopes.length > 1 && this.#laneHeight >= TEXT_HEIGHT;
    const room = namesScopes ? (LEFT - 28) / 2 : LEFT - 20;
    const letters = namesScopes ? 12 : 22;
    pen.fillStyle = colour("quiet");
    if (namesScopes) {
      pen.textAlign = "right";
      pen.fillText(shortened(scope, letters), LEFT - 9, y, room);
      pen.textAlign = "left";
      pen.fillStyle = colour("ink");
    }
    if (siteLanes[0] !== this.#lanes[row] || siteLanes.length * this.#laneHeight < TEXT_HEIGHT) return;
    pen.fillText(shortened(site, letters) + (timed || !this.#range ? "" : " (no clock)"), 14, y, room);
  }

  #drawAxis(pen, width, height) {
    const range = this.#range;
    pen.fillStyle = colour("quiet");
    if (!range) return pen.fillText("No clock times: the recordings lie end to end", LEFT, height - 10);
    pen.fillText(`from ${date(range[0])}`, 14, height - 10);
    for (const [time_s, text] of timeTicks(...range, width / 110, true)) {
      const x = this.#x({ range }, time_s, width);
      pen.fillRect(x, height - AXIS - 2, 1, 14);
      if (x + pen.measureText(text).width < width - 8) pen.fillText(text, x + 4, height - 10);
    }
  }

  #x({ range: [from_s, to_s] }, time_s, width) {
    return LEFT + ((time_s - from_s) / (to_s - from_s)) * (width - LEFT - RIGHT);
  }

  #time({ range: [from_s, to_s] }, x) {
    return from_s + clamp((x - LEFT) / (this.canvas.clientWidth - LEFT - RIGHT), 0, 1) * (to_s - from_s);
  }

  #nearest({ x, y }) {
    const row = clamp(Math.floor((y - TOP) / this.#laneHeight), 0, this.#lanes.length - 1);
    const own = this.#items.filter(([, lane]) => lane === row).map(([item]) => item);
    if (!own.length) return null;
    const time_s = this.#time(this.#lanes[row], x);
    const away_s = (item) => Math.max(item.from_s - time_s, time_s - item.to_s);
    return own.reduce((best, item) => (away_s(item) < away_s(best) ? item : best));
  }
}
