// Asking the server.

const CACHE_SIZE = 120;
const cache = new Map();
let relocations = 0;

/** What the server said of the scan when the page opened. */
export const scan = { scan_id: "" };

/** One of the scan's scopes: the labels of one detector that share a band. */
export const scopeNamed = (name) => scan.scopes.find((scope) => scope.name === name);

/** The page's own words for some error codes. Any other error shows the server's message. */
const MESSAGES = {
  stopped: () => "Stenella has stopped, so nothing more can be saved. Run stenella review again; your earlier verdicts are safe.",
  recording_moved: ({ path }) => `${path} has moved or changed since the scan.`,
};

/** Tells the page of a failure, by an event named after its code, and returns it as an Error. */
function failure(problem) {
  dispatchEvent(new Event(problem.code));
  return new Error(MESSAGES[problem.code]?.(problem) ?? problem.message);
}

async function ask(name, query = {}, options = {}) {
  const relocationsBefore = relocations;
  let response;
  try {
    response = await fetch(`api/${name}?${new URLSearchParams({ ...query, scan_id: scan.scan_id })}`, options);
  } catch {
    throw failure({ code: "stopped" });
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ code: "server_error", message: response.statusText }));
  // The recordings may have been found while this answer was on its way.
  if (problem.code === "recording_moved" && relocations > relocationsBefore) return ask(name, query, options);
  throw failure(problem);
}

/** Has the server look for the recordings in a folder. */
export async function relocate(folder) {
  const counts = await post("recordings", { folder });
  relocations++;
  return counts;
}

export const get = async (name, query) => (await ask(name, query)).json();
export const post = async (name, body) => (await ask(name, {}, { method: "POST", body: JSON.stringify(body) })).json();
export const sound = async (query) => (await ask("sound", query)).blob();
export const encounter = (number) => cached(`encounter ${number}`, () => get("encounter", { number }));
export const picture = (query) =>
  cached(JSON.stringify(query), async () => createImageBitmap(await (await ask("picture", query)).blob()));

/** Answers that never change are kept for a while, so that they can be asked for ahead of time. */
function cached(key, fetchIt) {
  if (!cache.has(key)) {
    cache.set(key, fetchIt());
    cache.get(key).catch(() => cache.delete(key));
    if (cache.size > CACHE_SIZE) cache.delete(cache.keys().next().value);
  }
  return cache.get(key);
}
