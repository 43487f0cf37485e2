import { colourAt } from "./chart.js";
import { largestFirst, sum, table, totalOf } from "./data.js";
import { html } from "./dom.js";
import { amountText, countText, marked } from "./format.js";

let rankedTypes;

/** The same in every chart. The types that take the most of any variant's time get the colours. */
export function colourOfType(type) {
  if (!rankedTypes) {
    const groups = [...Map.groupBy(table("cases").rows, (row) => row.get("op"))];
    const weight = ([, rows]) => sum(rows, (row) => row.get("share") ?? totalOf(row));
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

// Long names lose the parts at their start that all of them share, and the same at their end.
function distinctParts(labels) {
  if (labels.length < 2 || labels.every((label) => label.length < 30)) return labels;
  const parts = labels.map((label) => label.split(/(?<=[_/.])/));
  const shared = (place) =>
    parts.every((own) => own.length > 1 && own.at(place) === parts[0].at(place));
  let [start, end] = ["", ""];
  for (; shared(0); start = "…") for (const own of parts) own.shift();
  for (; shared(-1); end = "…") for (const own of parts) own.pop();
  return parts.map((own) => `${start}${own.join("")}${end}`);
}

// Where a name still does not fit, its middle gives way.
function cutInTheMiddle(text) {
  const letters = [...text];
  const tail = letters.splice(Math.max(0, letters.length - 14));
  return [html("span", { class: "head" }, letters.join("")), html("span", {}, tail.join(""))];
}

function barLine(item, { unit, longest, total }, name = item.label) {
  const { label, amount, choose, isModelled, parts = [[item.colour, 1]] } = item;
  const text = cutInTheMiddle(name + (item.count > 1 ? ` ×${item.count}` : ""));
  const segments = parts.map(([colour, weight]) =>
    html("i", { style: `flex:${weight};background:${colour}` }),
  );
  const share = total > 0 && marked(amountText((100 * amount) / total, "%"), isModelled);
  return [
    choose
      ? html(
          "button",
          { type: "button", class: "plain link name", title: label, onclick: choose },
          text,
        )
      : html("span", { class: "name", title: label }, text),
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
 * `choose()`, a `count` of the things that it stands for, and a `share` to show in place of its own.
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
  const scale = { unit, total, longest: ranked[0]?.amount };
  const names = distinctParts(ranked.slice(0, count).map((item) => item.label));
  return html(
    "div",
    { class: "bars" },
    shown.map((item, place) => barLine(item, scale, names[place])),
  );
}

export function titled(title, ...children) {
  return html("div", {}, html("h3", {}, title), children);
}
