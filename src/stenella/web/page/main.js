// The three views, and the keys and buttons that work them.

import { $, say, warn } from "./dom.js";
import { Encounters } from "./encounters.js";
import { display } from "./pane.js";
import * as player from "./player.js";
import { askSpecies } from "./relabel.js";
import { Sample } from "./sample.js";
import { get, relocate, scan, scopeNamed } from "./server.js";
import { Similar } from "./similar.js";
import { counted, speciesText } from "./words.js";

Object.assign(scan, await get("scan").catch((error) => (warn(error.message), Promise.reject(error))));
document.title = `${scan.name} · Stenella review`;
$("name").textContent = scan.name;
$("name").title = scan.scopes.map(({ name, threshold }) => `Scanned with “${name}” at a threshold of ${threshold}`).join("\n");
$("reviewer").textContent = scan.reviewer && `Reviewer: ${scan.reviewer}`;

const views = { encounters: new Encounters(), sample: new Sample(), similar: new Similar() };
let view = views.encounters;
let searchedFrom = "encounters";
let pending = Promise.resolve();

const complain = (error) => warn(error.message);

/** Actions run one after another, so that each key of a quick typist acts on the right item. */
const enqueue = (action) => (pending = pending.then(action).catch(complain));

async function enter(name, ...details) {
  player.stop();
  view.leave?.();
  view = views[name];
  document.body.dataset.view = name;
  await view.enter(...details);
  // The address remembers the view and the sample's scope, for a reload.
  if (name === "encounters") history.replaceState(null, "", location.pathname);
  if (name === "sample") history.replaceState(null, "", `#${new URLSearchParams({ sample: view.scope.name })}`);
}

/** The names that relabelling offers for the item on show. */
const offeredSpecies = () => (view.item ? scopeNamed(view.item.scope).species : []);
const relabel = () => view.item && askSpecies(offeredSpecies, (species) => enqueue(() => view.judge("confirmed", species)));

function confirmNumbered(number) {
  const name = offeredSpecies()[number - 1];
  return name && view.judge("confirmed", [name]);
}

const ACTIONS = {
  accept: () => view.judge?.("accepted"),
  reject: () => view.judge?.("rejected"),
  confirm: () => (view.species?.length ? view.judge("confirmed", view.species) : relabel()),
  undo: () => view.undo?.(),
  next: () => view.move(1),
  previous: () => view.move(-1),
  right: () => view.step(1),
  left: () => view.step(-1),
  encounters: () => enter("encounters"),
  sample: () => enter("sample"),
  switch: () => enter(view === views.sample ? "encounters" : "sample"),
  back: () => view === views.similar && enter(searchedFrom),
  open: () => view.encounter && enter("encounters", view.encounter),
  play: () => void player.toggle(view.pane).catch(complain),
  slower: () => void player.shift(view.pane, -1)?.catch(complain),
  faster: () => void player.shift(view.pane, 1)?.catch(complain),
  zoomIn: () => view.pane.zoom(1 / 2),
  zoomOut: () => view.pane.zoom(2),
  zoomBack: () => view.pane.reset(),
  everyFrequency: () => view.pane.showEveryFrequency(),
  help: () => $("help").showModal(),
  phase() {
    display.kind = display.kind === "phase" ? "magnitude" : "phase";
    $("phase").setAttribute("aria-pressed", display.kind === "phase");
    view.refresh();
  },
  similar() {
    if (!view.pane.window) return;
    if (view !== views.similar) searchedFrom = document.body.dataset.view;
    return enter("similar", view.pane.window);
  },
};
const KEYS = {
  a: "accept", c: "confirm", l: "relabel", r: "reject", u: "undo", s: "switch", m: "similar", p: "phase",
  arrowdown: "next", j: "next", arrowup: "previous", k: "previous", arrowright: "right", arrowleft: "left",
  escape: "back", enter: "open", " ": "play", "[": "slower", "]": "faster", "?": "help",
  "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "zoomBack", f: "everyFrequency",
};
const REPEATING = ["next", "previous", "right", "left", "zoomIn", "zoomOut"]; // never a verdict

function act(name) {
  // The box opens at once, or the first letters of a name would be taken for verdicts.
  if (name === "relabel" || (name === "confirm" && view.species?.length === 0)) relabel();
  else enqueue(ACTIONS[name]);
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const typing = event.target.matches(":is(input, select):not(dialog *)") || (event.target.matches("button") && [" ", "enter"].includes(key));
  if (typing || document.querySelector("dialog[open]")) return;
  const command = (event.ctrlKey && !event.altKey) || event.metaKey; // some keyboards need AltGr for [
  const name = command ? key === "z" && "undo" : event.altKey && /^\w/.test(key) ? null : KEYS[key];
  const number = !command && !event.altKey && /^[1-9]$/.test(key) && +key;
  if (!name && !number) return;
  event.preventDefault();
  if (event.repeat && !REPEATING.includes(name)) return;
  if (name) act(name);
  else enqueue(() => confirmNumbered(number));
});

addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  if (detail) button?.blur(); // or the space bar would press it again
  if (button?.dataset.do) act(button.dataset.do);
  if (target.closest("#help")) $("help").close();
});
addEventListener("change", ({ target }) => target.matches("select, #precision, #own") && target.blur());
$("sample-scope").addEventListener("change", ({ target: { value } }) => enqueue(() => enter("sample", value)));
addEventListener("shown", () => {
  const species = view.species ?? [];
  $("confirm").textContent = species.length ? `It is ${speciesText(species)}` : "Name the species…";
  for (const button of document.querySelectorAll(".judging button:not([data-do=undo])")) button.disabled = !view.item;
});
addEventListener("viewed", () => player.showSpeed(view.pane));
addEventListener("recording_moved", () => ($("moved").hidden = false));

$("moved").addEventListener("submit", (event) => {
  event.preventDefault();
  enqueue(async () => {
    const { found, of } = await relocate($("folder").value);
    $("moved").hidden = true;
    $("folder").blur();
    warn("");
    say(`Found ${found.toLocaleString("en")} of ${counted(of, "recording")}.`);
    view.refresh();
  });
});

const sampled = scopeNamed(new URLSearchParams(location.hash.slice(1)).get("sample"));
enqueue(() => (sampled ? enter("sample", sampled.name) : enter("encounters")));
