// Each scope's random sample, and the precision and recall that its verdicts give.

import { $, make, warn } from "./dom.js";
import { Pane } from "./pane.js";
import { isOpen, Queue } from "./queue.js";
import { get, post, scan, scopeNamed } from "./server.js";
import { bandText, counted, percent, speciesText, when } from "./words.js";

const SHARES = {
  precision: ["Precision", "Detections that hold an animal"],
  encounter_precision: ["Within encounters", "The same, for what presence counts"],
  recall: ["Recall", "Windows with an animal, detected"],
  species: ["Species", "Confirmed species, named rightly"],
};
const SETTLE_MS = 400;
const ANY_OF = new Intl.ListFormat("en-GB", { type: "disjunction" });

const range = ({ low, high }) => `${percent(low)} to ${percent(high)}`;

export class Sample extends Queue {
  subject = "sample";
  scope = scan.scopes[0];
  pane = new Pane($("sampled"));
  #timer = 0;
  #samples = new Map(); // by scope

  constructor() {
    super();
    const running = scan.scopes.filter(({ earlier }) => !earlier);
    $("sample-scope").append(...running.map(({ name }) => new Option(name, name)));
    $("sample-scope").parentElement.hidden = running.length < 2;
    $("precision").addEventListener("change", ({ target }) => {
      if (target.value && target.reportValidity()) this.#measure(post("precision", { scope: this.scope.name, precision: target.value / 100 }));
    });
  }

  /** The confirming key must not give the model's answer away, so it needs there to be one species. */
  get species() {
    return this.scope.species.length === 1 ? this.scope.species : [];
  }

  name = (item) => `Window ${item.number}`;

  async enter(name = this.scope.name) {
    this.scope = scopeNamed(name);
    $("sample-scope").value = name;
    if (!this.#samples.has(name)) {
      this.show(null);
      $("sample-title").textContent = "Drawing the sample…";
      const { seed, windows } = await get("sample", { scope: name });
      this.seed = seed;
      this.#samples.set(name, windows.map((window, n) => ({ ...window, number: n + 1 })));
    }
    this.all = this.items = this.#samples.get(name);
    this.#measure();
    this.show(this.item?.scope === name ? this.item : (this.items.find(isOpen) ?? this.items[0]));
  }

  async show(item) {
    this.item = item;
    dispatchEvent(new Event("shown"));
    $("sample-title").textContent = item ? `${item.number}. Is an animal there?` : "This detector could hear none of the recordings.";
    $("sample-question").replaceChildren("Count only ", make("b", "", ANY_OF.format(this.scope.labels)), `, from ${bandText(this.scope)}. Ignore other animals.`);
    $("sample-facts").textContent = item ? `${item.site} · ${when(item)}` : "";
    this.showBadge($("sample-verdict"));
    await this.pane.show(item, item ? "Random window" : "", item?.verdict ? answerText(item) : "");
    if (item && item === this.item) this.pane.prepare(this.following());
  }

  step(by) {
    this.move(by);
  }

  refresh() {
    this.pane.load();
  }

  changed() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#measure(), SETTLE_MS);
  }

  async #measure(asked = get("accuracy", { scope: this.scope.name })) {
    this.asked = asked;
    const accuracy = await asked.catch((error) => warn(error.message));
    if (!accuracy || asked !== this.asked) return;
    const { judged, wanted_precision, threshold, coverage, other_model } = accuracy;
    $("sample-count").replaceChildren(make("b", "", `${counted(judged, "window")} judged`), ` of ${this.all.length.toLocaleString("en")} · seed ${this.seed}`);
    $("shares").replaceChildren(...Object.entries(SHARES).map(([key, words]) => shareRow(accuracy[key], ...words)));
    if (document.activeElement !== $("precision")) $("precision").value = +(100 * wanted_precision).toFixed(4);
    $("threshold").replaceChildren(...thresholdWords(threshold, this.scope));
    $("caveats").textContent = [
      "Ranges are 95% intervals.",
      judged && coverage < 0.995 ? `So far the verdicts come from sites and months with ${percent(coverage)} of the effort.` : "",
      other_model ? "The sample is older than this model. If the model learned from it, draw another with --seed." : "",
    ].join(" ");
  }
}

function answerText({ labels, presence }) {
  return labels ? `The model detected ${speciesText(labels)}, with presence ${presence.toFixed(2)}.` : "The model detected nothing.";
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

function thresholdWords(threshold, scope) {
  if (!threshold) return ["No threshold gives that yet. It takes at least ten judged detections above it."];
  const { value, flag, precision, recall } = threshold;
  const recalled = recall ? ` and recall ${percent(recall.value)} (${range(recall)})` : "";
  const figures = `precision ${percent(precision.value)} (${range(precision)})${recalled}.`;
  return [value === scope.threshold ? "Keep " : "Scan again with ", make("code", "", flag), `: ${figures}`];
}
