import { barList, colourOfType, titled, typeEntries } from "./bars.js";
import { Chart, legend, linearAxis, stepAxis } from "./chart.js";
import { callsOf, largestFirst, page, sum, table } from "./data.js";
import { html, picker, remark, section, show, svg } from "./dom.js";
import { amountText, plainMarked } from "./format.js";

const AMOUNTS = [
  { label: "Time", table: "cases", column: "time", unit: "s" },
  { label: "GPU time", table: "layer-kernels", column: "layer_gpu_duration (us)", unit: "us" },
  {
    label: "Host time",
    table: "layer-kernels",
    column: "layer_cpu_duration (us)",
    unit: "us",
    needs: "layer_gpu_duration (us)",
  },
  { label: "Arithmetic", table: "layer-kernels", column: "layer_flops", unit: "flop" },
  { label: "DRAM reads", table: "layer-kernels", column: "layer_dram_read_bytes", unit: "B" },
  { label: "DRAM writes", table: "layer-kernels", column: "layer_dram_write_bytes", unit: "B" },
  { label: "Allocated memory", table: "layers", column: "layer_allocated_bytes", unit: "B" },
];
const LARGEST_GROUPS = 10;

function amountsOf(kind, variant) {
  return table("cases")
    .ofVariant(variant.name)
    .map((layer) => {
      const [row] = table(kind.table).ofLayer(layer.layer);
      const amount = row?.get(kind.column) ?? null;
      return {
        layer,
        amount: amount === null ? null : amount * callsOf(layer),
        isModelled: row?.isModelled(kind.column),
      };
    });
}

// Where layers outnumber the pixels, only the tallest bar of each pixel is drawn.
function drawBars(marks, frame, count) {
  const pitch = (frame.right - frame.left) / count;
  const width = Math.min(48, Math.max(1, pitch * 0.8));
  const base = frame.y(0);
  return [...Map.groupBy(marks, (mark) => Math.round(mark.x)).values()].map((group) => {
    const [{ x, y, colour, isModelled }] = largestFirst(group, (mark) => Math.abs(mark.y - base));
    const box = { x: x - width / 2, y: Math.min(y, base), width, height: Math.abs(base - y) };
    return svg("rect", { ...box, style: `fill:${colour}`, "fill-opacity": isModelled ? 0.45 : 1 });
  });
}

function layerPlot(kind, items, view) {
  const isModelled = items.some((item) => item.isModelled);
  const draw = (frame) => {
    const marks = items.flatMap(({ layer, amount, isModelled }, place) => {
      if (amount === null) return [];
      return {
        x: frame.x(place),
        y: frame.y(amount),
        radius: 1,
        colour: colourOfType(layer.get("op")),
        isModelled,
        describe: () =>
          `${layer.get("name")} (${layer.get("op")})\n${plainMarked(amountText(amount, kind.unit), isModelled)}`,
        choose: () => view.goToLayer(layer),
      };
    });
    return { marks, shapes: drawBars(marks, frame, items.length) };
  };
  return {
    x: stepAxis(items.length, {
      title: "Layers, in the network's order",
      text: (place) => `${items[place].layer.get("index")}`,
    }),
    y: linearAxis(
      items.map((item) => item.amount ?? 0),
      {
        fromZero: true,
        title: isModelled ? `${kind.label}, modelled` : kind.label,
        text: (tick) => amountText(tick, kind.unit),
      },
    ),
    isBars: true,
    draw,
  };
}

function groupBars(items, column, kind, noun) {
  const groups = Map.groupBy(items, (item) => item.layer.get(column));
  if (groups.has(null) || groups.size === items.length) return false;
  const amountOf = (members) => sum(members, (item) => item.amount);
  const bars = [...groups].map(([name, members]) => {
    const byColour = Map.groupBy(members, (item) => colourOfType(item.layer.get("op")));
    return {
      label: column === "op" ? `${name} ×${members.length}` : name,
      amount: amountOf(members),
      parts: [...byColour]
        .sort()
        .map(([colour, part]) => [colour, amountOf(part) / amountOf(members)]),
      isModelled: members.some((item) => item.isModelled),
    };
  });
  return titled(`By ${noun}`, barList(bars, { unit: kind.unit, count: LARGEST_GROUPS, noun }));
}

export function breakdownSection(view) {
  const kinds = AMOUNTS.filter((kind) => table(kind.table).has(kind.needs ?? kind.column));
  const hasSeveralLayers = page.variants.some(
    ({ name }) => table("cases").ofVariant(name).length > 1,
  );
  if (kinds.length === 0 || !hasSeveralLayers) return false;
  const chart = new Chart("By layer", 260);
  const below = html("div");
  let [kind] = kinds;
  const redraw = () => {
    const items = amountsOf(kind, view.variant);
    const known = items.filter((item) => item.amount !== null);
    chart.show(known.length > 0 ? layerPlot(kind, items, view) : null);
    if (known.length === 0) return show(below, remark("This variant has no such figure."));
    const groups = [
      groupBars(items, "op", kind, "type"),
      groupBars(items, "module", kind, "module"),
    ];
    return show(
      below,
      legend(typeEntries(known.map((item) => item.layer.get("op")))),
      view.variant.adds_up && html("div", { class: "columns spaced" }, groups),
    );
  };
  view.onVariant(redraw);
  const control = picker(
    "Show",
    kinds.map((each, place) => [place, each.label]),
    0,
    (place) => {
      kind = kinds[place];
      redraw();
    },
  );
  return section(
    "breakdown",
    "By layer, type and module",
    kinds.length > 1 && html("div", { class: "controls" }, control),
    chart.node,
    below,
  );
}
