import { barList, colourOfType, titled } from "./bars.js";
import { colourAt, legend } from "./chart.js";
import { largestFirst, page, sum, table, timeOf } from "./data.js";
import { html, keepingFocus, noteList, remark, section, show } from "./dom.js";
import { amountText, countText, marked } from "./format.js";

const LIMITERS = [
  { name: "compute", colour: "var(--compute)", meaning: "arithmetic sets the floor" },
  { name: "memory", colour: "var(--memory)", meaning: "DRAM traffic sets the floor" },
  { name: "latency", colour: "var(--latency)", meaning: "too small to outlast a launch" },
];
const SLOWEST = 8;
const FEWER = 5; // for a list that shares its column

function limitersOf(overview) {
  return LIMITERS.map((each) => ({ ...each, column: `${each.name}_bound` })).filter(
    ({ column }) => overview.get(column) > 0,
  );
}

function limiterStack(overview) {
  const limiters = limitersOf(overview);
  const label = limiters.map(({ name, column }) => `${name} ${overview.text(column)}`).join(", ");
  const parts = limiters.map(({ colour, column }) =>
    html("i", { style: `width:${overview.get(column)}%;background:${colour}` }),
  );
  return (
    parts.length > 0 &&
    html("div", { class: "stack", role: "img", "aria-label": label, title: label }, parts)
  );
}

function variantList(view) {
  const lines = table("summary").rows.map((row) => {
    const name = row.get("variant");
    const onclick = () => view.chooseVariant(name);
    const leftOut = row.get("left_out");
    return html(
      "tr",
      { class: name === view.variant.name && "chosen" },
      html(
        "td",
        { title: name },
        html("button", { type: "button", class: "plain link", onclick }, name),
      ),
      html("td", { class: "number" }, row.figure("time")),
      html(
        "td",
        { class: "number" },
        leftOut && html("span", { class: "warning" }, `${leftOut} left out; `),
        `${row.get("layers")}`,
      ),
      html("td", {}, limiterStack(row)),
      html("td", { class: "number" }, row.figure("roofline_percent")),
      html("td", { class: "quiet" }, row.get("by_type")),
    );
  });
  const headings = ["Variant", "Time", "Layers", "Limit", "Of roofline", "Most time"].map(
    (text, place) => html("th", { class: [1, 2, 4].includes(place) && "number" }, text),
  );
  return html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, lines));
}

function tile(label, figure) {
  return (
    figure !== "" &&
    html(
      "div",
      { class: "tile" },
      html("span", { class: "quiet small" }, label),
      html("b", {}, figure),
    )
  );
}

function headlineOf(overview, slowest) {
  const [main] = largestFirst(limitersOf(overview), ({ column }) => overview.get(column));
  return html(
    "p",
    { class: "headline" },
    html("b", {}, overview.get("variant")),
    ` takes ${overview.text("time")}`,
    main && [", ", overview.figure(main.column), ` of it ${main.name}-bound`],
    `. Its slowest layer is `,
    html("b", {}, slowest.get("name")),
    `, with ${slowest.text("share")}.`,
  );
}

function furthestFromFloor(overview, rows, view) {
  const gaps = rows
    .filter((row) => row.get("roofline_floor_seconds") !== null)
    .map((row) => ({
      ...layerBar(row, view),
      amount: timeOf(row) - row.get("roofline_floor_seconds"),
      isModelled: true,
    }));
  const options = { unit: "s", count: FEWER, total: overview.get("time") };
  return gaps.length > 0 && titled("Most time above the roofline's floor", barList(gaps, options));
}

function slowestKernels(view) {
  const items = table("kernel-names")
    .ofVariant(view.variant.name)
    .map((row) => ({
      label: row.get("kernel_name"),
      amount: row.get("kernel_duration (us)"),
      colour: colourAt(-1),
    }));
  return (
    items.length > 0 && titled("Slowest kernels", barList(items, { unit: "us", count: FEWER }))
  );
}

function limitsOf(overview, rows, view) {
  const entries = limitersOf(overview).map(({ name, colour, column, meaning }) => [
    colour,
    html("span", { title: meaning }, `${name} `, overview.figure(column)),
  ]);
  const list = furthestFromFloor(overview, rows, view) || slowestKernels(view);
  if (entries.length === 0) return list;
  return html(
    "div",
    {},
    titled("What limits it", limiterStack(overview), legend(entries)),
    html("div", { class: "spaced" }, list),
  );
}

function layerBar(row, view) {
  const choose = () => view.goToLayer(row);
  return {
    label: row.get("name"),
    amount: timeOf(row),
    colour: colourOfType(row.get("op")),
    choose,
  };
}

function layersSummary(overview, view) {
  const rows = table("cases")
    .ofVariant(view.variant.name)
    .filter((row) => timeOf(row) !== null);
  const leftOut = overview.get("left_out");
  const warning =
    leftOut &&
    html(
      "p",
      { class: "warning" },
      `These sums leave out ${countText(leftOut, "layer")} that did not run.`,
    );
  if (rows.length === 0) return warning;
  const [model] = table("model").ofVariant(view.variant.name);
  const bars = rows.map((row) => layerBar(row, view));
  const traffic = amountText(sum(rows, (row) => row.get("dram_bytes")) || null, "B");
  return [
    headlineOf(overview, largestFirst(rows, timeOf)[0]),
    html(
      "div",
      { class: "tiles" },
      tile(`Time of ${countText(rows.length, "layer")}`, overview.figure("time")),
      tile("Arithmetic", model.figure("model_flops", "flop")),
      tile("Throughput", model.figure("model_arithmetic_throughput (GFlops)", "GFLOP/s")),
      tile("DRAM traffic", marked(traffic, model.isModelled("model_dram_read_bytes"))),
      tile("Of the roofline", overview.figure("roofline_percent")),
      tile("Best batch", `${model.get("best_batch") ?? ""}`),
    ),
    html(
      "div",
      { class: "columns" },
      titled("Slowest layers", barList(bars, { unit: "s", count: SLOWEST })),
      limitsOf(overview, rows, view),
    ),
    warning,
  ];
}

function operatorsSummary(view) {
  const rows = table("operators").ofVariant(view.variant.name);
  const lists = [
    ["Operators, by their own GPU time", "Self CUDA", false],
    ["Kernels", "Self CUDA", true],
    ["Operators, by their own host time", "Self CPU", false],
  ].map(([title, column, ofKernels]) => {
    const items = rows
      .filter((row) => (row.get("kind") === "kernel") === ofKernels && row.get(column) > 0)
      .map((row) => ({
        label: row.get("Name"),
        amount: row.get(column),
        colour: colourAt(ofKernels ? 1 : 0),
      }));
    // The rows need not add up to the table's total, but a row's share tells it.
    const [largest] = largestFirst(rows, (row) => row.get(column));
    const total = (100 * largest.get(column)) / largest.get(`${column} %`);
    return (
      items.length > 0 &&
      titled(
        title,
        barList(items, { unit: "us", count: SLOWEST, total: Number.isFinite(total) ? total : 0 }),
      )
    );
  });
  return rows.length > 0 && html("div", { class: "columns" }, lists);
}

function variantSummary(view) {
  const [overview] = table("summary").ofVariant(view.variant.name);
  if (overview) return layersSummary(overview, view);
  if (view.variant.is_imported) return operatorsSummary(view);
  return html("p", {}, "This variant has a row for each engine of each layer, so it has no sum.");
}

export function summarySection(view) {
  const chosen = html("div");
  const list = html("div", { class: "scroller spaced variants" });
  view.onVariant(() => {
    show(chosen, variantSummary(view));
    keepingFocus(list, () => show(list, variantList(view)));
  });
  const isMeasured = page.variants.some((variant) => !variant.is_imported);
  return section(
    "summary",
    "Summary",
    chosen,
    page.variants.length > 1 && table("summary").rows.length > 0 && list,
    isMeasured &&
      remark(
        marked("Italics", true),
        " are modelled, not measured. Layers ran alone, so their sum is not the whole network's time.",
      ),
    noteList(page.notes),
  );
}
