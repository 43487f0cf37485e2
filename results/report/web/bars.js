import { colourAt } from "./chart.js";
import { largestFirst, sum, table, timeOf } from "./data.js";
import { html } from "./dom.js";
import { amountText, marked } from "./format.js";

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

/**
 * The largest `count` of the items, and one bar for the rest. An item has a `label` and an
 * `amount`, and may have a `colour`, `isModelled`, `choose()`, and a `share` in place of its own.
 */
export function barList(items, { unit, count, total = sum(items, (item) => item.amount), noun }) {
  const ranked = largestFirst(
    items.filter((item) => item.amount > 0),
    (item) => item.amount,
  );
  const shown = ranked.slice(0, count);
  const longest = shown[0]?.amount;
  const rest = ranked.slice(count);
  if (rest.length > 0 && noun) {
    const isModelled = rest.some((item) => item.isModelled);
    shown.push({
      label: `${rest.length} more ${noun}`,
      amount: sum(rest, (item) => item.amount),
      isModelled,
      isRest: true,
    });
  }
  const lines = shown.map(
    ({ label, amount, colour = colourAt(0), isModelled, choose, share, isRest }) => [
      choose
        ? html(
            "button",
            { type: "button", class: "plain link", title: label, onclick: choose },
            label,
          )
        : html("span", { title: label, class: isRest && "quiet" }, label),
      html(
        "div",
        {},
        !isRest &&
          html("div", {
            class: "bar",
            style: `width:${(100 * amount) / longest}%;background:${colour}`,
          }),
      ),
      html("span", { class: "number" }, marked(amountText(amount, unit), isModelled)),
      html(
        "span",
        { class: "number quiet" },
        share ?? (total > 0 && amountText((100 * amount) / total, "%")),
      ),
    ],
  );
  return html("div", { class: "bars" }, lines);
}

export function titled(title, ...children) {
  return html("div", {}, html("h3", {}, title), children);
}
