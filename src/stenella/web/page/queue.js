// What the encounters and the sample share: items that are judged one after another.

import { clamp, say, warn } from "./dom.js";
import { post, scan } from "./server.js";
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
  following() {
    const at = this.items.indexOf(this.item);
    const later = this.items.slice(at + 1);
    if (!isOpen(this.item)) return later[0];
    return later.find(isOpen) ?? this.items.slice(0, at).find(isOpen);
  }

  async judge(verdict, species = []) {
    const { item, subject } = this;
    if (!item) return;
    const next = this.following();
    const saved = await post("verdict", { subject, number: item.number, verdict, species });
    Object.assign(item, { verdict, reviewed_label: saved.species.join(" + "), reviewer: scan.reviewer });
    scan.species.push(...saved.species.filter((name) => !scan.species.includes(name)));
    const done = this.items.some(isOpen) ? "" : " · That was the last one to review.";
    say(`Saved · ${this.name(item)} · ${verdictText(item)}${done}`, verdict);
    warn(saved.behind && `Your verdicts are saved, but the tables are not up to date: ${saved.behind}`);
    this.changed();
    this.show(next ?? item);
  }

  async undo() {
    const { undone, verdicts } = await post("undo", { subject: this.subject });
    const differs = (item, n) => item.verdict !== verdicts[n].verdict || (item.reviewed_label || null) !== (verdicts[n].reviewed_label || null);
    const item = this.all.find(differs);
    this.all.forEach((one, n) => Object.assign(one, verdicts[n]));
    say(undone ? `Undone${item ? ` · ${this.name(item)}` : ""}` : "You have no verdict to undo here.");
    this.changed();
    if (item) this.show(item);
  }

  showBadge(badge) {
    const { item } = this;
    badge.textContent = verdictText(item);
    badge.className = `badge ${item.verdict ?? ""}`;
    badge.title = item.reviewer ? `By ${item.reviewer}` : "";
  }
}
