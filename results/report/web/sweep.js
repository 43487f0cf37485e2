import {
  Chart,
  COLOURS,
  colourAt,
  drawCurve,
  drawPoints,
  legend,
  linearAxis,
  logAxis,
  stepAxis,
} from "./chart.js";
import { largestFirst, page, sum, table, timeOf, totalOf } from "./data.js";
import { checkbox, html, keepingFocus, picker, remark, section, show } from "./dom.js";
import { amountText, countText, plainMarked } from "./format.js";

const PARTS = { op: "op", module: "module", layer: "name" }; // with their columns

function settingOf(variant, key) {
  const value = Object.hasOwn(variant.settings, key) ? variant.settings[key] : null;
  return typeof value === "object" && value !== null ? JSON.stringify(value) : value;
}

function distinct(variants, key) {
  return [...new Set(variants.map((variant) => settingOf(variant, key)))];
}

// As a sweep file's point and its parameters do.
function fixes(variants, keys, other) {
  const groups = Map.groupBy(variants, (variant) =>
    keys.map((key) => settingOf(variant, key)).join("\n"),
  );
  return [...groups.values()].every((group) => distinct(group, other).length === 1);
}

// What must also tell the curves apart, so that no point mixes two variants.
function splittingSettings(variants, { x, series }) {
  const keys = page.sweep.settings.includes(series) ? [series] : [];
  for (const key of page.sweep.settings) {
    if (!fixes(variants, [x, ...keys], key)) keys.push(key);
  }
  return keys;
}

function measureOf(rows, variant, y) {
  const time = sum(rows, totalOf);
  if (y === "throughput") return { value: settingOf(variant, "batch") / time || null };
  if (rows.some((row) => row.get(y) === null)) return { value: null };
  const isModelled = rows.some((row) => row.isModelled(y));
  const { weight } = page.sweep.measures[y];
  if (!weight) return { value: sum(rows, (row) => totalOf(row, y)), isModelled };
  const weightOf = (row) => totalOf(row, weight === "time" ? "time" : "dram_bytes");
  return {
    value: sum(rows, (row) => row.get(y) * weightOf(row)) / sum(rows, weightOf),
    isModelled,
  };
}

function curvesOf(choice) {
  const variants = page.variants.filter(
    (variant) => variant.adds_up && settingOf(variant, choice.x) !== null,
  );
  const keys = splittingSettings(variants, choice);
  const part = PARTS[choice.series];
  const points = variants.flatMap((variant) => {
    const names = keys
      .filter((key) => settingOf(variant, key) !== null)
      .map((key) => `${key} ${settingOf(variant, key)}`);
    const all = table("cases")
      .ofVariant(variant.name)
      .filter((row) => !choice.layer || row.get("name") === choice.layer);
    return [...Map.groupBy(all, (row) => (part ? row.get(part) : ""))].map(([name, members]) => {
      const rows = members.filter((row) => timeOf(row) !== null);
      return {
        curve: [name, ...names].filter(Boolean).join(", ") || choice.layer || "all layers",
        x: settingOf(variant, choice.x),
        time: sum(rows, totalOf),
        leftOut: members.filter((row) => row.get("message") !== null).length,
        ...(rows.length > 0 ? measureOf(rows, variant, choice.y) : {}),
      };
    });
  });
  return [
    ...Map.groupBy(
      points.filter((point) => Number.isFinite(point.value)),
      (point) => point.curve,
    ),
  ];
}

function sweepAxis(values, title) {
  if (!values.every((value) => typeof value === "number")) {
    const axis = stepAxis(values.length, { title, text: (place) => `${values[place]}` });
    return { axis, placeOf: (value) => values.indexOf(value) };
  }
  const ticks = values.toSorted((a, b) => a - b);
  const isGeometric = ticks[0] > 0 && ticks.length > 2 && ticks[2] - ticks[1] > ticks[1] - ticks[0];
  const axis = (isGeometric ? logAxis : linearAxis)(values, {
    title,
    ticks,
    text: (tick) => `${tick}`,
  });
  return { axis, placeOf: (value) => value };
}

function sweepPlot(curves, choice) {
  const all = curves.flatMap(([, points]) => points);
  const { unit } = page.sweep.measures[choice.y];
  const { axis, placeOf } = sweepAxis([...new Set(all.map((point) => point.x))], choice.x);
  const values = all.map((point) => point.value);
  const isLog = choice.isLog && values.every((value) => value > 0);
  const text = (tick) => amountText(tick, ["s", "%", "B"].includes(unit) ? unit : "");
  const title = `${choice.y}${unit && unit !== "s" ? `, ${unit}` : ""}`;
  const markOf = (point, colour, frame) => ({
    x: frame.x(placeOf(point.x)),
    y: frame.y(point.value),
    colour,
    isHollow: point.isModelled,
    describe: () =>
      `${point.curve}\n${choice.x} ${point.x}: ${plainMarked(amountText(point.value, unit), point.isModelled)}` +
      (point.leftOut > 0 ? `\nwithout ${countText(point.leftOut, "layer")} that did not run` : ""),
  });
  const draw = (frame) => {
    const lines = curves.map(([, points], index) =>
      points.map((point) => markOf(point, colourAt(index), frame)).sort((a, b) => a.x - b.x),
    );
    const shapes = lines.map((marks) => [
      drawCurve(marks, {
        class: marks[0].isHollow ? "curve dashed" : "curve",
        style: `stroke:${marks[0].colour}`,
      }),
      drawPoints(marks),
    ]);
    return { marks: lines.flat(), shapes };
  };
  return {
    x: axis,
    y: (isLog ? logAxis : linearAxis)(values, { fromZero: true, title, text }),
    draw,
  };
}

function sweepCaption(shown, count) {
  const idle = table("summary").rows.filter((row) => row.get("layers") === 0);
  const entries = shown.map(([name, points], index) => {
    const leftOut = Math.max(...points.map((point) => point.leftOut));
    const warning =
      leftOut > 0 &&
      html("span", { class: "warning" }, ` (leaves out ${countText(leftOut, "layer")})`);
    return [colourAt(index), [name, warning]];
  });
  return [
    legend(entries),
    idle.length > 0 &&
      remark(
        `Not drawn, since nothing ran: ${countText(idle.length, "variant")}, such as ${idle[0].get("variant")}.`,
      ),
    count === 0 && remark("No variant has that figure."),
    count > shown.length &&
      remark(`These are the ${shown.length} of ${count} curves that take the most time.`),
  ];
}

function firstChoice() {
  const { settings, x, y, series } = page.sweep;
  const isNumeric = (key) =>
    page.variants.every((variant) => typeof (settingOf(variant, key) ?? 0) === "number");
  const free = settings.filter((key) => key !== series);
  const across =
    x || free.find((key) => key === "point") || free.find(isNumeric) || free.at(-1) || settings[0];
  return { x: across, y: y || "time", series, layer: "", isLog: false };
}

export function sweepSection() {
  const { settings, measures, x } = page.sweep;
  // Networks that merely ran together make no curve.
  if (!x && settings.every((key) => key === "network")) return false;
  const chart = new Chart("Sweep curves", 380);
  const controls = html("div", { class: "controls" });
  const caption = html("div");
  const choice = firstChoice();
  const named = (names) => names.map((name) => [name, name]);
  const layers = named([...new Set(table("cases").rows.map((row) => row.get("name")))]);
  const setter = (key) => (value) => {
    choice[key] = value;
    if (key === "x") keepingFocus(controls, drawControls);
    redraw();
  };
  function drawControls() {
    if (choice.series === choice.x) choice.series = "";
    const others = [...settings.filter((key) => key !== choice.x), ...Object.keys(PARTS)];
    show(
      controls,
      picker("x", named(settings), choice.x, setter("x")),
      picker("y", named(Object.keys(measures)), choice.y, setter("y")),
      picker("Series", [["", "each variant"], ...named(others)], choice.series, setter("series")),
      picker("Of", [["", "all layers"], ...layers], choice.layer, setter("layer")),
      checkbox("Log scale", choice.isLog, setter("isLog")),
    );
  }
  function redraw() {
    const curves = curvesOf(choice);
    const heaviest = largestFirst(curves, ([, points]) => sum(points, (point) => point.time));
    const shown = curves.length > COLOURS ? heaviest.slice(0, COLOURS) : curves;
    chart.show(shown.length > 0 ? sweepPlot(shown, choice) : null);
    show(caption, sweepCaption(shown, curves.length));
  }
  drawControls();
  redraw();
  return section("sweep", "Sweep", controls, chart.node, caption);
}
