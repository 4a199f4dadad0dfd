// What the encounters and the sample share: items that are judged one after another.

import { clamp, say, warn } from "./dom.js";
import { post, scan, scopeNamed } from "./server.js";
import { verdictText } from "./words.js";

export const isOpen = ({ verdict }) => !verdict || verdict === "partial";

/** A subclass has `all` items, by `number`, of which `items` are listed, and can `show` one. */
export class Queue {
  all = [];
  items = [];
  item = null;

  move(by) {
    const next = this.items[clamp(this.items.indexOf(this.item) + by, 0, this.items.length - 1)];
    if (next && next !== this.item) this.show(next);
  }

  /** The next that lacks a verdict, wrapping round. Among judged ones, simply the next. */
  following(item = this.item, open = isOpen(item)) {
    const at = this.items.indexOf(item);
    const later = this.items.slice(at + 1);
    if (!open) return later[0];
    return later.find(isOpen) ?? this.items.slice(0, at).find(isOpen);
  }

  async judge(verdict, species = []) {
    const { item, subject } = this;
    if (!item) return;
    const wasOpen = isOpen(item);
    const saved = await post("verdict", { subject, scope: item.scope, number: item.number, verdict, species });
    Object.assign(item, { verdict, reviewed_species: saved.species, reviewer: scan.reviewer });
    if (saved.verdicts) this.#update(saved.verdicts);
    const offered = scopeNamed(item.scope).species;
    offered.push(...saved.species.filter((name) => !offered.includes(name)));
    const done = this.items.some(isOpen) ? "" : " · That was the last one to review.";
    say(`Saved · ${this.name(item)} · ${verdictText(item)}${done}`, verdict);
    warn(saved.tables_problem && `Your verdicts are saved, but the tables are not up to date: ${saved.tables_problem}`);
    this.changed();
    this.show(this.following(item, wasOpen) ?? item);
  }

  async undo() {
    const { undone, verdicts } = await post("undo", { subject: this.subject, scope: this.item?.scope });
    const [item] = this.#update(verdicts);
    say(undone ? `Undone${item ? ` · ${this.name(item)}` : ""}` : "You have no verdict to undo here.");
    this.changed();
    if (item) this.show(item);
  }

  /** Takes the server's verdicts on all items, and returns the items that they change. */
  #update(verdicts) {
    const changed = this.all.filter((item, n) => verdictText(item) !== verdictText(verdicts[n]));
    this.all.forEach((item, n) => Object.assign(item, verdicts[n]));
    return changed;
  }

  showBadge(badge) {
    const item = this.item ?? {};
    badge.textContent = verdictText(item);
    badge.className = `badge ${item.verdict ?? ""}`;
    badge.title = item.reviewer ? `By ${item.reviewer}` : "";
  }
}
