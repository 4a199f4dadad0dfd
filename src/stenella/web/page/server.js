// Asking the server.

import { $ } from "./dom.js";

const KEPT_ANSWERS = 120;
const kept = new Map();

/** What the server said of the scan when the page opened. */
export const scan = { edition: "" };

async function ask(name, query = {}, options = {}) {
  let response;
  try {
    response = await fetch(`api/${name}?${new URLSearchParams({ ...query, edition: scan.edition })}`, options);
  } catch {
    throw new Error("Stenella has stopped, so nothing more can be saved. Run stenella review again; your earlier verdicts are safe.");
  }
  if (response.ok) return response;
  if (response.status === 404) $("moved").hidden = false;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(response.status === 404 ? error.split(" Say where")[0] : error);
}

export const get = async (name, query) => (await ask(name, query)).json();
export const post = async (name, body) => (await ask(name, {}, { method: "POST", body: JSON.stringify(body) })).json();
export const sound = async (query) => (await ask("sound", query)).blob();
export const encounter = (number) => keep(`encounter ${number}`, () => get("encounter", { number }));
export const picture = (query) =>
  keep(JSON.stringify(query), async () => createImageBitmap(await (await ask("picture", query)).blob()));

/** Answers that never change are kept for a while, so that they can be asked for ahead of time. */
function keep(key, fetchIt) {
  if (!kept.has(key)) {
    kept.set(key, fetchIt());
    kept.get(key).catch(() => kept.delete(key));
    if (kept.size > KEPT_ANSWERS) kept.delete(kept.keys().next().value);
  }
  return kept.get(key);
}
