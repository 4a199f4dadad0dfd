// A long list of which only the rows in sight exist.

import { clamp } from "./dom.js";

const ROW = 46;

export class List {
  items = [];
  #chosen = null;

  constructor(root, makeRow, onChoose) {
    Object.assign(this, { root, makeRow, onChoose });
    root.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(root);
  }

  /** Marks an item, and scrolls so that its neighbours are in sight too. */
  choose(item) {
    this.#chosen = item;
    this.root.firstElementChild.style.height = `${ROW * this.items.length}px`;
    const top = ROW * this.items.indexOf(item);
    this.root.scrollTop = clamp(this.root.scrollTop, top + 3 * ROW - this.root.clientHeight, top - ROW);
    this.draw();
  }

  draw() {
    const first = Math.floor(this.root.scrollTop / ROW);
    const rows = this.items.slice(first, first + Math.ceil(this.root.clientHeight / ROW) + 1).map((item, n) => {
      const row = this.makeRow(item);
      row.style.top = `${ROW * (first + n)}px`;
      row.setAttribute("role", "option");
      row.setAttribute("aria-selected", item === this.#chosen);
      row.addEventListener("click", () => this.onChoose(item));
      return row;
    });
    this.root.firstElementChild.replaceChildren(...rows);
  }
}
