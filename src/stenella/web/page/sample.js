// The random sample, and the precision and recall that its verdicts give.

import { $, make, warn } from "./dom.js";
import { Pane } from "./pane.js";
import { isOpen, Queue } from "./queue.js";
import { get, post, scan } from "./server.js";
import { counted, percent, when } from "./words.js";

const SHARES = {
  precision: ["Precision", "Detections that hold an animal"],
  encounter_precision: ["Within encounters", "The same, for what presence counts"],
  recall: ["Recall", "Windows with an animal, detected"],
  species: ["Species", "Confirmed species, named rightly"],
};
const SETTLE_MS = 400;

const range = ({ low, high }) => `${percent(low)} to ${percent(high)}`;

export class Sample extends Queue {
  subject = "sample";
  pane = new Pane($("sampled"));
  #timer = 0;

  constructor() {
    super();
    $("precision").addEventListener("change", ({ target }) => {
      if (target.value && target.reportValidity()) this.#measure(post("precision", { precision: target.value / 100 }));
    });
  }

  /** The confirming key must not give the model's answer away, so it needs there to be one species. */
  get species() {
    return scan.species.length === 1 ? scan.species : [];
  }

  name = (item) => `Window ${item.number}`;

  async enter() {
    if (!this.all.length) {
      $("sample-title").textContent = "Drawing the sample…";
      const { seed, windows } = await get("sample");
      this.seed = seed;
      this.all = this.items = windows.map((window, n) => ({ ...window, number: n + 1 }));
    }
    this.#measure(get("accuracy"));
    this.show(this.item ?? this.items.find(isOpen) ?? this.items[0]);
  }

  async show(item) {
    this.item = item;
    dispatchEvent(new Event("shown"));
    $("sample-title").textContent = item ? `${item.number}. Is an animal there?` : "This scan has no recorded time.";
    if (!item) return;
    $("sample-facts").textContent = `${item.site} · ${when(item)}`;
    this.showBadge($("sample-verdict"));
    const answer = item.label ? `The model detected ${item.label}, with presence ${item.presence.toFixed(2)}.` : "The model detected nothing.";
    await this.pane.show(item, "Random window", item.verdict ? answer : "");
    if (item === this.item) this.pane.prepare(this.following());
  }

  step(by) {
    this.move(by);
  }

  refresh() {
    this.pane.load();
  }

  changed() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#measure(get("accuracy")), SETTLE_MS);
  }

  async #measure(asked) {
    this.asked = asked;
    const accuracy = await asked.catch((error) => warn(error.message));
    if (!accuracy || asked !== this.asked) return;
    const { judged, wanted_precision, threshold, coverage, other_model } = accuracy;
    $("sample-count").replaceChildren(make("b", "", `${counted(judged, "window")} judged`), ` of ${this.all.length.toLocaleString("en")} · seed ${this.seed}`);
    $("shares").replaceChildren(...Object.entries(SHARES).map(([key, words]) => shareRow(accuracy[key], ...words)));
    if (document.activeElement !== $("precision")) $("precision").value = +(100 * wanted_precision).toFixed(4);
    $("threshold").replaceChildren(...thresholdWords(threshold));
    $("caveats").textContent = [
      "Ranges are 95% intervals.",
      judged && coverage < 0.995 ? `So far the verdicts come from sites and months with ${percent(coverage)} of the effort.` : "",
      other_model ? "The sample is older than this model. If the model learned from it, draw another with --seed." : "",
    ].join(" ");
  }
}

function shareRow(share, name, meaning) {
  const bar = make("div", "interval");
  if (share) {
    bar.append(make("i"), make("b"));
    Object.assign(bar.firstChild.style, { left: `${100 * share.low}%`, width: `${100 * (share.high - share.low)}%` });
    bar.lastChild.style.left = `${100 * share.value}%`;
  }
  const [value, interval] = share ? [percent(share.value), range(share)] : ["–", "not yet"];
  return make("div", "share", make("b", "", name), make("b", "", value), make("span", "quiet", meaning), make("span", "quiet", interval), bar);
}

function thresholdWords(threshold) {
  if (!threshold) return ["No threshold gives that yet. It takes at least ten judged detections above it."];
  const { value, precision, recall } = threshold;
  const recalled = recall ? ` and recall ${percent(recall.value)} (${range(recall)})` : "";
  const figures = `precision ${percent(precision.value)} (${range(precision)})${recalled}.`;
  return [value === scan.threshold ? "Keep " : "Scan again with ", make("code", "", `--threshold ${value}`), `: ${figures}`];
}
