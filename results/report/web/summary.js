import { barList, colourOfType, titled, typeEntries } from "./bars.js";
import { colourAt, legend } from "./chart.js";
import {
  callsOf,
  identicalLayers,
  labelOf,
  largestFirst,
  page,
  sum,
  table,
  timeOf,
  totalOf,
} from "./data.js";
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

function layerCount(row) {
  const leftOut = row.get("left_out");
  return [
    `${row.get("layers")}`,
    leftOut > 0 && html("span", { class: "warning" }, `, and ${leftOut} left out`),
    row.get("lacks") && html("span", { class: "warning", title: row.get("lacks") }, " (a part)"),
  ];
}

const VARIANT_COLUMNS = [
  { heading: "Time", needs: "time", isNumber: true, cell: (row) => row.figure("time") },
  { heading: "Layers", needs: "layers", isNumber: true, cell: layerCount },
  { heading: "Limit", needs: "memory_bound", cell: limiterStack },
  {
    heading: "Of roofline",
    needs: "roofline_percent",
    isNumber: true,
    cell: (row) => row.figure("roofline_percent"),
  },
  { heading: "Most time", needs: "by_type", cell: (row) => row.get("by_type") },
];

function variantList(view) {
  const columns = VARIANT_COLUMNS.filter(({ needs }) => table("summary").has(needs));
  const lines = page.variants.map((variant) => {
    const [row] = table("summary").ofVariant(variant.name);
    const button = {
      type: "button",
      class: "plain link",
      onclick: () => view.chooseVariant(variant.name),
    };
    return html(
      "tr",
      { class: variant === view.variant && "chosen" },
      html("td", { class: "wrapping" }, html("button", button, labelOf(variant))),
      columns.map(({ isNumber, cell }) =>
        html("td", { class: isNumber && "number" }, row && cell(row)),
      ),
    );
  });
  const headings = [{ heading: "Variant" }, ...columns].map(({ heading, isNumber }) =>
    html("th", { class: isNumber && "number" }, heading),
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

function slowestText(groups) {
  if (groups.flat().length < 2) return ".";
  const [slowest] = largestFirst(groups, (group) => sum(group, totalOf));
  const calls = sum(slowest, callsOf);
  const share = amountText(
    sum(slowest, (row) => row.get("share")),
    "%",
  );
  const name = html("b", {}, slowest[0].get("name"));
  if (calls > 1) return [`. ${calls} identical calls, such as `, name, `, take ${share}.`];
  return [". Its slowest layer is ", name, `, with ${share}.`];
}

function headlineOf(overview, groups, variant) {
  const lacks = overview.get("lacks");
  const [main] = largestFirst(limitersOf(overview), ({ column }) => overview.get(column));
  return html(
    "p",
    { class: "headline" },
    lacks && "A part of ",
    html("b", {}, labelOf(variant)),
    lacks && [" (", html("span", { class: "warning" }, lacks), ")"],
    ` takes ${overview.text("time")}${variant.is_gpu ? " on the GPU" : ""}`,
    main && [", ", overview.figure(main.column), ` of it ${main.name}-bound`],
    slowestText(groups),
  );
}

function furthestFromFloor(overview, rows, view) {
  const gaps = identicalLayers(
    rows.filter((row) => row.get("roofline_floor_seconds") !== null),
  ).map((group) => ({
    ...layerBar(group, view),
    amount: sum(group, (row) => totalOf(row) - totalOf(row, "roofline_floor_seconds")),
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

function layerBar(group, view) {
  return {
    label: group[0].get("name"),
    count: sum(group, callsOf),
    amount: sum(group, totalOf),
    colour: colourOfType(group[0].get("op")),
    choose: () => view.goToLayer(group[0]),
  };
}

function reasonsLeftOut(rows) {
  const byReason = Map.groupBy(
    rows.filter((row) => row.get("message") !== null),
    (row) => row.get("message"),
  );
  return [...byReason].map(
    ([reason, own]) =>
      `Sums leave out ${countText(own.length, "layer")}. ${own[0].get("name")}${own.length > 1 ? " and the others" : ""}: ${reason}.`,
  );
}

function warningsAbout(rows) {
  const noisy = rows.filter((row) => /disturbed|throttled/.test(row.get("flags")));
  const ours = rows.filter((row) => /slow_own_kernel/.test(row.get("flags")));
  const warnings = [
    ...reasonsLeftOut(rows),
    noisy.length > 0 &&
      `Disturbed or throttled: ${countText(noisy.length, "layer")}, such as ${noisy[0].get("name")}.`,
    ours.length > 0 &&
      `The time may be that of layer_bench's own kernel, and not the layer's: ${countText(ours.length, "layer")}, such as ${ours[0].get("name")}.`,
  ];
  return warnings.filter(Boolean).map((text) => html("p", { class: "warning" }, text));
}

function layersSummary(overview, view) {
  const rows = table("cases")
    .ofVariant(view.variant.name)
    .filter((row) => timeOf(row) !== null);
  const warning = warningsAbout(table("cases").ofVariant(view.variant.name));
  if (rows.length === 0) return warning;
  const [model] = table("model").ofVariant(view.variant.name);
  const [whole] = table("end-to-end").ofVariant(view.variant.name);
  const groups = identicalLayers(rows);
  const bars = groups.map((group) => layerBar(group, view));
  const traffic = amountText(sum(rows, (row) => totalOf(row, "dram_bytes")) || null, "B");
  return [
    headlineOf(overview, groups, view.variant),
    html(
      "div",
      { class: "tiles" },
      tile(`Time of ${countText(rows.length, "layer")}`, overview.figure("time")),
      whole && [
        tile("End to end", whole.figure("end_to_end")),
        tile("As a CUDA graph", whole.figure("as_graph")),
        tile("The layers alone", whole.figure("alone")),
        tile("Memory", whole.figure("memory_bytes")),
      ],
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
    legend(typeEntries(rows.map((row) => row.get("op")))),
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
  return html("div", { class: "columns" }, lists);
}

function variantSummary(view) {
  const [overview] = table("summary").ofVariant(view.variant.name);
  if (overview) return layersSummary(overview, view);
  if (view.variant.is_imported) return operatorsSummary(view);
  return html(
    "p",
    {},
    "These rows are alternatives, and not the layers of one network, so they have no sum.",
  );
}

export function summarySection(view) {
  const chosen = html("div");
  const list = html("div", { class: "scroller spaced variants" });
  view.onVariant(() => {
    show(chosen, variantSummary(view));
    keepingFocus(list, () => show(list, variantList(view)));
  });
  const ranAlone = ({ name, is_imported }) =>
    !is_imported && table("end-to-end").ofVariant(name).length === 0;
  const isMeasured = page.variants.some((variant) => !variant.is_imported);
  return section(
    "summary",
    "Summary",
    chosen,
    page.variants.length > 1 && [
      list,
      table("summary").has("memory_bound") &&
        legend(LIMITERS.map(({ colour, name }) => [colour, `${name}-bound`])),
    ],
    isMeasured &&
      remark(
        marked("Italics", true),
        " are modelled, not measured.",
        page.variants.some(ranAlone) &&
          " Layers ran alone, so their sum is not the whole network's time.",
      ),
    noteList(page.notes),
  );
}
