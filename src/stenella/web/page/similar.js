// The windows that sound most like one.

import { $, clamp, make, warn } from "./dom.js";
import { drawThumbnail, Pane } from "./pane.js";
import { get, scan, scopeNamed } from "./server.js";
import { counted, when } from "./words.js";

const COLUMNS = 4;
const POLL_MS = 1500;

const queryOf = ({ file_id, channel, start_s, end_s, scope }) => ({ file_id, channel, start_s, end_s, scope });

function detail(window) {
  if (!window.label) return "not detected";
  return window.encounter ? `${window.label} · encounter ${window.encounter}` : `${window.label} · in no encounter`;
}

export class Similar {
  query = new Pane($("query"), () => this.#activate(this.query));
  match = new Pane($("match"), () => this.#activate(this.match));
  pane = this.query;
  #matches = [];
  #at = 0;
  #searchId = 0;

  constructor() {
    $("own").addEventListener("change", () => this.enter(this.query.window));
  }

  /** The chosen match's encounter, if it has one. */
  get encounter() {
    return this.match.window?.encounter;
  }

  enter(window) {
    this.query.show(window, "Looking for", window.site);
    $("own-label").hidden = !window.encounter;
    this.#matches = null;
    this.#list([]);
    $("similar-facts").textContent = "Searching…";
    this.#search(window, ++this.#searchId);
  }

  leave() {
    this.#searchId++;
  }

  move(by) {
    this.step(by * COLUMNS);
  }

  step(by) {
    this.#choose(clamp(this.#at + by, 0, this.#matches.length - 1));
  }

  refresh() {
    this.query.load();
    this.match.load();
    this.#drawThumbnails();
  }

  /** The first search of a scan has to embed it, and shows what it has found so far. */
  async #search(window, searchId) {
    const without_encounter = $("own").checked ? 0 : (window.encounter ?? 0);
    const found = await get("similar", { ...queryOf(window), without_encounter }).catch((error) => ({ windows: [], problem: error.message }));
    if (searchId !== this.#searchId) return;
    this.#list(found.windows);
    warn(found.problem);
    const whose = scan.scopes.length > 1 ? ` of ${scopeNamed(window.scope).detector}` : "";
    const among = (found.every_window ? "Among all windows" : "Among the detections") + whose;
    const moved = found.moved ? `, without ${counted(found.moved, "recording")} that moved` : "";
    $("similar-facts").textContent = found.busy
      ? `Listening to the scan, which is needed only once: ${counted(found.embedded, "window")} so far…`
      : `${among}${moved}. ${found.windows.length ? "A similarity of 1 is the same sound." : "There is no other."}`;
    if (found.busy) setTimeout(() => searchId === this.#searchId && this.#search(window, searchId), POLL_MS);
  }

  #list(matches) {
    if (JSON.stringify(matches) === JSON.stringify(this.#matches)) return;
    this.#matches = matches;
    const cards = matches.map((window, n) => {
      const heading = make("span", "", make("b", "", window.similarity.toFixed(2)), ` ${window.label ?? "not detected"}`);
      const card = make("div", "card", make("canvas"), heading, make("span", "quiet", when(window)));
      card.addEventListener("click", () => this.#choose(n));
      return card;
    });
    $("matches").replaceChildren(...cards);
    this.#choose(0);
    this.#drawThumbnails();
  }

  async #drawThumbnails() {
    const matches = this.#matches;
    for (const [n, window] of matches.entries()) {
      if (matches === this.#matches) await drawThumbnail($("matches").children[n].firstChild, window);
    }
  }

  #choose(at) {
    const window = this.#matches[at];
    this.#at = at;
    [...$("matches").children].forEach((card, n) => card.classList.toggle("chosen", n === at));
    $("matches").children[at]?.scrollIntoView({ block: "nearest" });
    this.match.show(window, window ? `Match ${at + 1}` : "", window ? `${window.site} · ${detail(window)}` : "");
    this.#activate(window ? this.match : this.query);
    $("open").disabled = !this.encounter;
  }

  #activate(pane) {
    this.pane = pane;
    for (const one of [this.query, this.match]) one.root.classList.toggle("active", one === pane);
  }
}
