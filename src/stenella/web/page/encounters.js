// The encounters: a timeline, a list, and the best and most doubtful windows of one.

import { $, clamp, colour, make, surface, warn } from "./dom.js";
import { List } from "./list.js";
import { drawThumbnail, Pane } from "./pane.js";
import { isOpen, Queue } from "./queue.js";
import { encounter, scan, scopeNamed } from "./server.js";
import { Timeline } from "./timeline.js";
import { baseName, counted, duration, seconds, speciesText, zone } from "./words.js";

const ORDERS = {
  time: (item) => item.from_s,
  largest: (item) => -item.windows,
  smallest: (item) => item.windows,
  surest: (item) => -item.score,
  doubtful: (item) => item.score,
};
const SIDES = { best: "Best", doubtful: "Most doubtful" };
const LONGEST_PAUSE = 5; // in windows, on the strip: a duty cycle would leave it nearly empty
const STRIP = { left: 42, right: 8, top: 6, bottom: 6 };

const FILTERS = ["detector", "site", "label", "state"];
const detectorNames = () => [...new Set(scan.scopes.map(({ detector }) => detector))];
const modelLabels = (item) => (item.species.length ? item.species : [item.label]);
const labelsOf = (item) => (item.verdict === "confirmed" ? item.reviewed_species : modelLabels(item));
/** Names the detector, unless the scan has no other or the labels beside it already do. */
const foundBy = ({ detector }, labels) => (detectorNames().length < 2 || speciesText(labels) === detector ? "" : `by ${detector}`);
const startOf = ({ start_time, file }) => (start_time ? start_time.slice(0, 16).replace("T", " ") : baseName(file));

export class Encounters extends Queue {
  subject = "encounter";
  all = scan.encounters;
  #range = null;
  #found = null; // the windows of the encounter on show
  #side = "best";
  #requestId = 0;

  constructor() {
    super();
    const choose = (item) => this.show(item);
    this.list = new List($("list"), (item) => this.#row(item), choose);
    this.timeline = new Timeline($("timeline"), { onChoose: choose, onRange: (range) => this.#applyFilters(range) });
    this.panes = {};
    for (const side in SIDES) {
      this.panes[side] = new Pane($(side), () => this.#activate(side));
      $(side).append(make("div", "thumbs"));
    }
    const sites = [...new Set(scan.lanes.map(({ site }) => site))];
    $("site").append(new Option("All sites", ""), ...sites.map((site) => new Option(site, site)));
    $("detector").append(new Option("All detectors", ""), ...detectorNames().map((name) => new Option(name, name)));
    $("detector").hidden = detectorNames().length < 2;
    $("label").append(new Option("All labels", ""));
    for (const id of [...FILTERS, "order"]) $(id).addEventListener("change", () => this.#applyFilters(this.#range));
    $("all-time").addEventListener("click", () => this.#applyFilters(null));
    $("strip").addEventListener("click", (event) => this.#pick(event));
    new ResizeObserver(() => this.#drawStrip()).observe($("strip"));
    this.#filter();
  }

  get pane() {
    return this.panes[this.#side];
  }

  /** What the confirming key would confirm. */
  get species() {
    return this.item?.species ?? [];
  }

  name = (item) => `Encounter ${item.number}`;

  enter(number) {
    this.show(this.all[number - 1] ?? this.item ?? this.items.find(isOpen) ?? this.items[0]);
  }

  async show(item) {
    if (item && !this.items.includes(item)) {
      for (const id of FILTERS) $(id).value = "";
      this.#range = null;
      this.#filter();
    }
    const requestId = ++this.#requestId;
    this.item = item;
    this.#found = null;
    $("encounter").hidden = !item;
    $("no-encounter").hidden = Boolean(item);
    $("no-encounter").textContent = this.all.length
      ? "No encounter passes these filters."
      : "This scan found no encounters. Its random sample can show whether it missed any.";
    this.list.choose(item);
    this.timeline.draw(item);
    this.#describe();
    for (const side in SIDES) {
      this.panes[side].show(null, SIDES[side]);
      $(side).lastChild.replaceChildren();
    }
    dispatchEvent(new Event("shown"));
    if (!item) return;
    const found = await encounter(item.number).catch((error) => warn(error.message));
    if (!found || requestId !== this.#requestId) return;
    this.#found = found;
    await Promise.all([this.#view("doubtful", found.windows[found.doubtful[0]]), this.#view("best", found.windows[found.best[0]])]);
    if (requestId === this.#requestId) await Promise.all([this.#drawThumbnails(), this.#preload(this.following())]);
  }

  /** Goes along the best windows, and on to the doubtful ones. */
  step(by) {
    if (!this.#found) return;
    const tour = Object.keys(SIDES).flatMap((side) => this.#found[side].map((row) => [side, this.#found.windows[row]]));
    const at = tour.findIndex(([side, window]) => side === this.#side && window === this.pane.window);
    this.#view(...tour.at((at + by) % tour.length));
  }

  refresh() {
    for (const side in SIDES) this.panes[side].load();
    this.#drawThumbnails();
  }

  changed() {
    const done = this.items.filter((item) => !isOpen(item)).length;
    $("count").textContent = `${done.toLocaleString("en")} of ${this.items.length.toLocaleString("en")} reviewed`;
    Object.assign($("progress"), { max: this.items.length || 1, value: done });
    const listed = new Set([...$("label").options].map(({ value }) => value));
    const labels = new Set(this.all.flatMap(labelsOf));
    $("label").append(...[...labels].filter((label) => !listed.has(label)).sort().map((label) => new Option(label, label)));
  }

  /** Verdicts do not filter the list again, so that what was just judged stays in reach. */
  #filter() {
    const [detector, site, label, state, order] = [...FILTERS, "order"].map((id) => $(id).value);
    const range = this.#range;
    const inLane = (row) => (!detector || row.detector === detector) && (!site || row.site === site);
    const passes = (item) =>
      inLane(item) &&
      (!label || labelsOf(item).includes(label)) &&
      (!state || (state === "open" ? isOpen(item) : item.verdict === state)) &&
      (!range || (item.start_time && item.to_s >= range[0] && item.from_s <= range[1]));
    const key = ORDERS[order];
    this.items = this.list.items = this.all.filter(passes).sort((a, b) => key(a) - key(b));
    this.timeline.set(scan.lanes.filter(inLane), this.items, range);
    $("all-time").hidden = !range;
    this.changed();
  }

  #applyFilters(range) {
    this.#range = range;
    this.#filter();
    this.show(this.items.find(isOpen) ?? this.items[0]);
  }

  #row(item) {
    const marks = { accepted: "animal", confirmed: "✓ confirmed", rejected: "✕ rejected", partial: "partly" };
    const several = $("site").options.length > 2;
    return make(
      "div",
      `row ${item.verdict ?? ""}`,
      make("div", "", make("span", "", make("b", "", speciesText(labelsOf(item))), " ", make("small", "quiet", foundBy(item, labelsOf(item)), item.restored ? " · restored" : "")), make("span", "verdict", marks[item.verdict] ?? "")),
      make("div", "quiet", make("span", "", startOf(item) + (several ? ` · ${item.site}` : "")), make("span", "", duration(item.duration_s))),
    );
  }

  #describe() {
    const { item } = this;
    if (!item) return;
    $("title").textContent = `${item.number}. ${speciesText(modelLabels(item))}`;
    const start = startOf(item) + (item.start_time ? zone(item.start_time) : "");
    $("facts").textContent = [item.site, start, duration(item.duration_s), counted(item.windows, "window"), `mean score ${item.score.toFixed(2)}`].join(" · ");
    $("found-by").textContent = foundBy(item, modelLabels(item));
    $("facts").title = `Recorder ${item.recorder}`;
    this.showBadge($("verdict"));
    this.#drawStrip();
  }

  #view(side, window) {
    const own = this.#found[side].map((row) => this.#found.windows[row]);
    const rank = own.indexOf(window);
    const heading = !window ? SIDES[side] : rank < 0 ? "Chosen" : SIDES[side] + (rank ? ` (${rank + 1})` : "");
    const detail = window && [window.label, window.call_type?.replace("_", " "), `score ${window.score.toFixed(2)}`].filter(Boolean).join(" · ");
    const drawn = this.panes[side].show(window, heading, detail ?? "It has no other window.");
    [...$(side).lastChild.children].forEach((thumb, n) => thumb.classList.toggle("chosen", n === rank));
    this.#activate(side);
    return drawn;
  }

  #activate(side) {
    this.#side = side;
    for (const one in SIDES) $(one).classList.toggle("active", one === side);
    this.#drawStrip();
  }

  /** One at a time, so that a reviewer who moves on does not wait for them. */
  async #drawThumbnails() {
    const found = this.#found;
    if (!found) return;
    const thumbs = Object.keys(SIDES).flatMap((side) => {
      const own = found[side].map((row) => {
        const window = found.windows[row];
        const canvas = make("canvas", window === this.panes[side].window ? "chosen" : "");
        canvas.addEventListener("click", () => this.#view(side, window));
        return [canvas, window];
      });
      $(side).lastChild.replaceChildren(...own.map(([canvas]) => canvas));
      return own;
    });
    for (const thumb of thumbs) if (found === this.#found) await drawThumbnail(...thumb);
  }

  async #preload(item) {
    const found = item && (await encounter(item.number).catch(() => null));
    for (const side in found ? SIDES : {}) await this.panes[side].prepare(found.windows[found[side][0]]);
  }

  /** Each window as [window, x, y]: its time in the encounter, and its score. */
  #dots() {
    const { clientWidth: width, clientHeight: height } = $("strip");
    const windows = this.#found?.windows ?? [];
    const time_s = ({ file_time, start_s }) => (file_time ? seconds(file_time) : 0) + start_s;
    let total_s = 0;
    const places_s = windows.map((window, n) => {
      const pause_s = n ? time_s(window) - time_s(windows[n - 1]) : 0;
      return (total_s += Math.min(pause_s, LONGEST_PAUSE * (window.end_s - window.start_s)));
    });
    const lowest = this.#lowest;
    return windows.map((window, n) => [
      window,
      STRIP.left + (places_s[n] / (total_s || 1)) * (width - STRIP.left - STRIP.right),
      STRIP.top + (1 - (window.score - lowest) / (1 - lowest)) * (height - STRIP.top - STRIP.bottom),
    ]);
  }

  get #lowest() {
    const scores = (this.#found?.windows ?? []).map(({ score }) => score);
    return clamp(Math.floor(10 * Math.min(this.item ? scopeNamed(this.item.scope).threshold : 0, ...scores)) / 10, 0, 0.9);
  }

  #drawStrip() {
    const { pen, width, height } = surface($("strip"));
    pen.fillStyle = colour("wash");
    pen.fillRect(STRIP.left - 6, 0, width, height);
    pen.fillStyle = colour("quiet");
    ["1", "score", `${this.#lowest}`].forEach((text, n) => pen.fillText(text, 0, 7 + (n * (height - 14)) / 2));
    const shown = Object.values(this.panes).map(({ window }) => window);
    const [tone, ring] = [colour("open"), colour("blue")];
    for (const [window, x, y] of this.#dots()) {
      pen.beginPath();
      pen.arc(x, y, shown.includes(window) ? 5 : 2, 0, 2 * Math.PI);
      pen.fillStyle = window === this.pane.window ? "#56b4e9" : shown.includes(window) ? ring : tone;
      pen.fill();
    }
  }

  #pick({ offsetX, offsetY }) {
    const away = ([, x, y]) => Math.hypot(x - offsetX, y - offsetY);
    const [nearest] = this.#dots().sort((a, b) => away(a) - away(b));
    if (nearest) this.#view(this.#side, nearest[0]);
  }
}
