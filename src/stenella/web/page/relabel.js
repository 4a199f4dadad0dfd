// The box in which a species is chosen or typed.

import { $, clamp, make } from "./dom.js";

let offered = () => [];
let choices = [];
let at = 0;
let answer = null;

/** Calls `onAnswer` with a list of species, unless the box is closed without one. `names` gives those to list. */
export function askSpecies(names, onAnswer) {
  offered = names;
  answer = onAnswer;
  $("species").value = "";
  list();
  $("relabel").showModal();
}

function list() {
  const typed = $("species").value.trim();
  const lowerCase = typed.toLowerCase();
  const same = offered().filter((name) => name.toLowerCase() === lowerCase);
  const containing = offered().filter((name) => name.toLowerCase().includes(lowerCase) && !same.includes(name));
  choices = [...same, ...containing, ...(typed && !same.length ? [typed] : [])];
  const rows = choices.map((name) => {
    const number = offered().indexOf(name) + 1;
    const row = make("div", "", make("span", "", name), number ? (number < 10 ? make("kbd", "", number) : "") : make("kbd", "", "new"));
    row.addEventListener("click", () => finish(name));
    return row;
  });
  $("choices").replaceChildren(...rows);
  mark(0);
}

function mark(row) {
  at = clamp(row, 0, choices.length - 1);
  [...$("choices").children].forEach((child, n) => child.classList.toggle("chosen", n === at));
  $("choices").children[at]?.scrollIntoView({ block: "nearest" });
}

function finish(name) {
  $("relabel").close();
  answer(offered().includes(name) ? [name] : name.split(/\s\+\s/));
}

$("species").addEventListener("input", list);
// A quick typist can open the box before the last verdict has moved on to another detector.
addEventListener("shown", () => $("relabel").open && list());
$("species").addEventListener("keydown", (event) => {
  const act = { ArrowDown: () => mark(at + 1), ArrowUp: () => mark(at - 1), Enter: () => finish(choices[at]) }[event.key];
  if (!act || event.isComposing) return;
  event.preventDefault();
  event.stopPropagation();
  act();
});
