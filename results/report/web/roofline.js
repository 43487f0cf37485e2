import { colourOfType, typeEntries } from "./bars.js";
import { Chart, drawCurve, drawPoints, legend, logAxis } from "./chart.js";
import { largestFirst, page, table, timeOf } from "./data.js";
import { detailsPanel } from "./details.js";
import { checkbox, html, picker, remark, section, show, svg } from "./dom.js";
import { amountText, countText, plainMarked } from "./format.js";

const published = (prefix) => ({
  x: `${prefix}_arithmetic_intensity (flops/byte)`,
  y: `${prefix}_arithmetic_throughput (GFlops)`,
});
const POINT_SETS = [
  { label: "Layers, as counted", table: "layer-kernels", ...published("layer"), isCounted: true },
  {
    label: "Layers, by textbook flops",
    table: "cases",
    x: "arithmetic_intensity",
    y: "arithmetic_throughput",
  },
  { label: "Kernels, as counted", table: "kernels", ...published("kernel"), isCounted: true },
];

// A counted set is worth offering only if something in it was counted.
function offeredPointSets() {
  const counts = (set, row) => row.get(set.x) > 0 && !(set.isCounted && row.isModelled(set.x));
  return POINT_SETS.filter((set) => table(set.table).rows.some((row) => counts(set, row)));
}

function pointsOf(set, rows) {
  const points = rows
    .filter((row) => row.get(set.x) > 0 && row.get(set.y) > 0)
    .map((row) => {
      const [layer] = table("cases").ofLayer(row.layer);
      const seconds =
        set.table === "kernels" ? row.get("kernel_duration (us)") / 1e6 : timeOf(layer);
      return { row, layer, seconds };
    });
  return largestFirst(points, (point) => point.seconds);
}

// One for each dtype in the report; those with the same peaks share it.
function roofsFor(variants) {
  const roofs = new Map();
  for (const variant of page.variants) {
    const { flops_per_second: rates = {}, bytes_per_second: bytes, source } = variant.peaks ?? {};
    const dtypes = table("cases")
      .ofVariant(variant.name)
      .filter((row) => timeOf(row) !== null)
      .map((row) => row.get("dtype") ?? "fp32");
    for (const dtype of new Set(dtypes)) {
      if (!rates[dtype] || !bytes) continue;
      const key = `${rates[dtype]} ${bytes}`;
      const roof = roofs.get(key) ?? {
        peak: rates[dtype] / 1e9,
        bandwidth: bytes / 1e9,
        dtypes: new Set(),
      };
      roof.dtypes.add(dtype);
      roof.isModelled = source === "modelled";
      roof.applies ||= variants.includes(variant);
      roofs.set(key, roof);
    }
  }
  return [...roofs.values()];
}

function drawRoof(roof, { x, y }, frame) {
  const { peak, bandwidth, isModelled } = roof;
  const start = Math.max(x.low, y.low / bandwidth);
  const corners = [
    [start, start * bandwidth],
    [peak / bandwidth, peak],
    [x.high, peak],
  ];
  const [foot, ridge, end] = corners.map(([across, up]) => ({
    x: frame.x(across),
    y: frame.y(up),
  }));
  const angle = (Math.atan2(ridge.y - foot.y, ridge.x - foot.x) * 180) / Math.PI;
  const middle = { x: frame.x(start * 2), y: frame.y(start * 2 * bandwidth) };
  const rate = plainMarked(amountText(peak, "GFLOP/s"), isModelled);
  return svg(
    "g",
    { class: !roof.applies && "faint" },
    drawCurve([foot, ridge, end], { class: isModelled ? "roof dashed" : "roof" }),
    svg(
      "text",
      { x: ridge.x, y: ridge.y - 7, "text-anchor": "middle" },
      `${[...roof.dtypes].join(", ")}: ${rate}`,
    ),
    roof.applies &&
      svg(
        "text",
        { transform: `translate(${middle.x} ${middle.y}) rotate(${angle})`, y: -7 },
        plainMarked(amountText(bandwidth, "GB/s"), isModelled),
      ),
  );
}

function rooflinePlot(set, points, roofs, view) {
  const across = [
    ...points.map(({ row }) => row.get(set.x)),
    ...roofs.flatMap(({ peak, bandwidth }) => [peak / bandwidth / 4, (peak / bandwidth) * 4]),
  ];
  const up = [...points.map(({ row }) => row.get(set.y)), ...roofs.map(({ peak }) => peak * 1.25)];
  const axes = {
    x: logAxis(across, { title: "Arithmetic intensity, flop/B", text: (tick) => amountText(tick) }),
    y: logAxis(up, { title: "GFLOP/s", text: (tick) => amountText(tick) }),
  };
  const markOf = ({ row, layer, seconds }, frame) => ({
    x: frame.x(row.get(set.x)),
    y: frame.y(row.get(set.y)),
    radius: 3 + 7 * Math.sqrt(seconds / points[0].seconds || 0),
    colour: colourOfType(layer.get("op")),
    isHollow: row.isModelled(set.x),
    describe: () =>
      `${layer.get("name")} (${row.get("kernel_name")?.slice(0, 80) ?? layer.get("op")})\n` +
      `${amountText(seconds, "s")}, ${row.text(set.y, "GFLOP/s")} at ${row.text(set.x, "flop/B")}`,
    choose: () => view.chooseLayer(layer),
    isChosen: () => view.layer === layer,
  });
  const draw = (frame) => {
    const marks = points.map((point) => markOf(point, frame));
    return { marks, shapes: [roofs.map((roof) => drawRoof(roof, axes, frame)), drawPoints(marks)] };
  };
  return { ...axes, draw };
}

function rooflineCaption(rows, points, roofs) {
  if (points.length === 0) return remark("Nothing here has both flops and bytes.");
  const missing = rows.length - points.length;
  return [
    legend(typeEntries(points.map(({ layer }) => layer.get("op")))),
    remark(
      "A larger point takes longer; choose one for its row and kernels. Filled points are counted, and hollow points and dashed roofs modelled.",
      missing > 0 && ` Not drawn, with no flops, bytes or time: ${countText(missing, "row")}.`,
      roofs.length === 0 &&
        " The device's peaks are unknown; for an imported table, --target gives them.",
    ),
  ];
}

export function rooflineSection(view) {
  const sets = offeredPointSets();
  if (sets.length === 0) {
    const why = remark("There is no roofline, since nothing here has both flops and bytes.");
    return (
      table("cases").rows.length > 0 && section("roofline", "Chosen layer", detailsPanel(view), why)
    );
  }
  const chart = new Chart("Roofline", 460);
  const caption = html("div");
  let [set] = sets;
  let showsAll = false;
  const redraw = () => {
    const variants = showsAll ? page.variants : [view.variant];
    const rows = variants.flatMap((variant) => table(set.table).ofVariant(variant.name));
    const points = pointsOf(set, rows);
    const roofs = roofsFor(variants);
    chart.show(points.length > 0 ? rooflinePlot(set, points, roofs, view) : null);
    show(caption, rooflineCaption(rows, points, roofs));
  };
  view.onVariant(redraw);
  view.onLayer(() => chart.markChoice());
  const controls = [
    sets.length > 1 &&
      picker(
        "Points",
        sets.map((each, place) => [place, each.label]),
        0,
        (place) => {
          set = sets[place];
          redraw();
        },
      ),
    page.variants.length > 1 &&
      checkbox("All variants", false, (isChecked) => {
        showsAll = isChecked;
        redraw();
      }),
  ];
  const plot = html("div", {}, html("div", { class: "controls" }, controls), chart.node, caption);
  return section(
    "roofline",
    "Roofline",
    html("div", { class: "beside" }, plot, detailsPanel(view)),
  );
}
