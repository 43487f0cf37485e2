import { html } from "./dom.js";

const PREFIXES = ["n", "µ", "m", "", "k", "M", "G", "T", "P"];
const NO_PREFIX = PREFIXES.indexOf("");
const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

export function numberText(number) {
  return (Math.abs(number) < 1 ? threeDigits : grouped).format(number);
}

function withPrefix(number, unit, lowest, highest) {
  const rounded = Number(number.toPrecision(3));
  const power = rounded === 0 ? 0 : Math.floor(Math.log10(Math.abs(rounded)) / 3);
  const used = Math.min(highest, Math.max(lowest, power));
  return `${threeDigits.format(rounded / 1000 ** used)} ${PREFIXES[NO_PREFIX + used]}${unit}`.trim();
}

/** To three digits, in the unit that suits it: "1.23 ms", "45.6 GFLOP/s". */
export function amountText(number, unit = "") {
  if (number == null) return "";
  if (unit === "s") return withPrefix(number, "s", -3, 0);
  if (unit === "us") return amountText(number / 1e6, "s");
  if (unit === "%") return `${number.toFixed(Math.abs(number) < 9.95 && number !== 0 ? 1 : 0)}%`;
  if (unit === "B" || unit === "flop") return withPrefix(number, unit === "B" ? "B" : "FLOP", 0, 5);
  if (unit === "GFLOP/s" || unit === "GB/s") return withPrefix(number * 1e9, unit.slice(1), 0, 5);
  if (unit === "change") return changeText(number);
  if (unit === "flag") return number ? "yes" : "no";
  return `${threeDigits.format(number)} ${unit}`.trim();
}

export function changeText(ratio) {
  return `${ratio >= 1 ? "+" : "−"}${Math.abs(100 * (ratio - 1)).toFixed(1)}%`;
}

export function countText(count, noun) {
  return `${grouped.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Modelled figures are set apart wherever they stand. */
export function marked(text, isModelled) {
  if (!isModelled || text === "") return text;
  return html("span", { class: "modelled", title: "Modelled, not measured" }, `~${text}`);
}

export function plainMarked(text, isModelled) {
  return isModelled && text !== "" ? `~${text}` : text;
}
