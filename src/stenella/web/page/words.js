// Numbers and times as people read them. A time is seconds since 1970 on its recorder's clock.

const DAY_S = 86400;
const TIME_STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];
const DAY_STEPS = [1, 2, 7, 14];
const MONTH_STEPS = [1, 2, 3, 6, 12, 24, 60, 120];

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const seconds = (time) => Date.parse(time.replace(/Z?$/, "Z")) / 1000;
export const zone = (time) => (time.endsWith("Z") ? " UTC" : "");
const iso = (time_s) => new Date(Math.round(1000 * time_s)).toISOString();
export const date = (time_s) => iso(time_s).slice(0, 10);
export const clock = (time_s, decimals = 0) => iso(time_s).slice(11, decimals ? 20 + decimals : 19);
export const hertz = (hz) => (hz >= 1000 ? `${+(hz / 1000).toFixed(2)} kHz` : `${+hz.toFixed(1)} Hz`);
export const bandText = ({ low_hz, high_hz }) => `${hertz(low_hz)} to ${hertz(high_hz)}`;
export const speciesText = (names) => names.join(" + ");
export const baseName = (path) => path.split(/[\\/]/).pop();

export function duration(length_s) {
  for (const [unit, size] of [["days", DAY_S], ["h", 3600], ["min", 60]]) {
    if (length_s >= 2 * size) return `${+(length_s / size).toFixed(unit === "min" ? 0 : 1)} ${unit}`;
  }
  return `${+length_s.toFixed(1)} s`;
}

/** When a window starts: by the clock if its recording has one. */
export function when({ file_time, start_s }) {
  if (!file_time) return `${start_s.toFixed(1)} s into the file`;
  const time_s = Math.round(seconds(file_time) + start_s);
  return `${date(time_s)} ${clock(time_s)}${zone(file_time)}`;
}

export function verdictText({ verdict, reviewed_species }) {
  const texts = { accepted: "Animal", rejected: "Rejected", partial: "Partly reviewed" };
  return verdict === "confirmed" ? `Confirmed: ${speciesText(reviewed_species)}` : (texts[verdict] ?? "");
}

/** Up to about `most` round numbers from `low` to `high`. */
export function ticks(low, high, most, step = roundStep((high - low) / most)) {
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.max(0, Math.floor(high / step + 1e-9) - first + 1);
  return Array.from({ length }, (_, n) => (first + n) * step);
}

/** Round times, each as [time_s, text]. Without a clock they are offsets. */
export function timeTicks(low_s, high_s, most, timed) {
  const least_s = (high_s - low_s) / most;
  const steps_s = [...TIME_STEPS_S, ...DAY_STEPS.map((days) => days * DAY_S)];
  const step_s = least_s < 1 || !timed ? roundStep(least_s) : steps_s.find((step) => step >= least_s);
  if (!step_s) return monthTicks(low_s, high_s, least_s);
  const decimals = Math.max(0, Math.ceil(-Math.log10(step_s) - 1e-9));
  const text = (time_s) => {
    if (!timed) return `${time_s.toFixed(decimals)} s`;
    if (step_s < 60) return clock(time_s, Math.min(3, decimals));
    return time_s % DAY_S ? clock(time_s).slice(0, 5) : date(time_s);
  };
  return ticks(low_s, high_s, most, step_s).map((time_s) => [time_s, text(time_s)]);
}

function monthTicks(low_s, high_s, least_s) {
  const step = MONTH_STEPS.find((months) => months * 31 * DAY_S >= least_s) ?? 1200;
  const month = (time_s) => 12 * date(time_s).slice(0, 4) + +date(time_s).slice(5, 7) - 1;
  return ticks(month(low_s - 1) + 1, month(high_s), 0, step)
    .map((months) => Date.UTC(Math.floor(months / 12), months % 12) / 1000)
    .map((time_s) => [time_s, date(time_s).slice(0, 7)]);
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least * (1 - 1e-9));
}
