import { colourAt } from "./chart.js";
import { largestFirst, sum, table, timeOf } from "./data.js";
import { html } from "./dom.js";
import { amountText, countText, marked } from "./format.js";

let rankedTypes;

/** The same in every chart. The types that take the most of any variant's time get the colours. */
export function colourOfType(type) {
  if (!rankedTypes) {
    const groups = [...Map.groupBy(table("cases").rows, (row) => row.get("op"))];
    const weight = ([, rows]) => sum(rows, (row) => row.get("share") ?? timeOf(row));
    rankedTypes = largestFirst(groups, weight).map(([name]) => name);
  }
  return colourAt(rankedTypes.indexOf(type));
}

/** Legend entries for those types, in the order of the colours. */
export function typeEntries(types) {
  const other = colourAt(-1);
  const named = [...new Set(types)].map((type) => [colourOfType(type), type]);
  const entries = named.filter(([colour]) => colour !== other).sort();
  return entries.length < named.length ? [...entries, [other, "others"]] : entries;
}

// Long names that all start alike would otherwise be cut before they differ.
function commonStart(labels) {
  if (labels.length < 2 || labels.every((label) => label.length < 30)) return "";
  const ends = [...labels[0].matchAll(/[_/.:]/g)].map(({ index }) => labels[0].slice(0, index + 1));
  return ends.findLast((start) => labels.every((label) => label.startsWith(start))) ?? "";
}

function barLine(item, { unit, longest, total, start }) {
  const { label, amount, choose, isModelled, parts = [[item.colour, 1]] } = item;
  const text = start && label.startsWith(start) ? `…${label.slice(start.length)}` : label;
  const segments = parts.map(([colour, weight]) =>
    html("i", { style: `flex:${weight};background:${colour}` }),
  );
  const share = total > 0 && marked(amountText((100 * amount) / total, "%"), isModelled);
  return [
    choose
      ? html("button", { type: "button", class: "plain link", title: label, onclick: choose }, text)
      : html("span", { title: label }, text),
    html(
      "div",
      {},
      html("div", { class: "bar", style: `width:${(100 * amount) / longest}%` }, segments),
    ),
    html("span", { class: "number" }, marked(amountText(amount, unit), isModelled)),
    html("span", { class: "number quiet" }, item.share ?? share),
  ];
}

/**
 * The largest `count` of the items and, given a `noun`, a line for the rest. An item has a `label`,
 * an `amount`, and a `colour` or `parts` of [colour, fraction]. It may have `isModelled`,
 * `choose()`, and a `share` to show in place of its own.
 */
export function barList(items, { unit, count, total = sum(items, (item) => item.amount), noun }) {
  const ranked = largestFirst(
    items.filter((item) => item.amount > 0),
    (item) => item.amount,
  );
  const [shown, rest] = [ranked.slice(0, count), ranked.slice(count)];
  if (rest.length > 0 && noun) {
    shown.push({
      label: countText(rest.length, `more ${noun}`),
      amount: sum(rest, (item) => item.amount),
      isModelled: rest.some((item) => item.isModelled),
      parts: [],
    });
  }
  const scale = {
    unit,
    total,
    longest: ranked[0]?.amount,
    start: commonStart(ranked.slice(0, count).map((item) => item.label)),
  };
  return html(
    "div",
    { class: "bars" },
    shown.map((item) => barLine(item, scale)),
  );
}

export function titled(title, ...children) {
  return html("div", {}, html("h3", {}, title), children);
}
