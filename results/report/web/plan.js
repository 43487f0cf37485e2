import {
  Chart,
  COLOURS,
  colourAt,
  drawCurve,
  drawPoints,
  legend,
  logAxis,
  stepAxis,
} from "./chart.js";
import { page, table, tables } from "./data.js";
import { noteList, remark, section, svg } from "./dom.js";
import { amountText, countText } from "./format.js";
import { Tables } from "./table.js";

function predictionText(point) {
  const [time, low, high] = ["time", "low", "high"].map((key) => amountText(point[key], "s"));
  const size = page.along ? `, ${page.along} ${point.size}` : "";
  return `${point.curve}${size}\n~${time}, likely from ${low} to ${high}`;
}

// Without a size to run along, each choice has a place of its own.
function predictionPlot(curves) {
  const all = curves.flatMap(([, points]) => points);
  const sizes = [...new Set(all.map((point) => point.size))].sort((a, b) => a - b);
  const draw = (frame) => {
    const lines = curves.map(([, points], index) =>
      points
        .map((point) => ({
          x: frame.x(page.along ? point.size : index),
          y: frame.y(point.time),
          range: { y1: frame.y(point.low), y2: frame.y(point.high) },
          colour: colourAt(index),
          isHollow: true,
          describe: () => predictionText(point),
        }))
        .sort((a, b) => a.x - b.x),
    );
    const shapes = lines.map((marks) => {
      const style = `stroke:${marks[0].colour}`;
      return [
        marks.map(({ x, range }) => svg("line", { x1: x, x2: x, ...range, style, opacity: 0.5 })),
        drawCurve(marks, { class: "curve dashed", style }),
        drawPoints(marks),
      ];
    });
    return { marks: lines.flat(), shapes };
  };
  return {
    x: page.along
      ? logAxis(sizes, { title: page.along, ticks: sizes, text: (tick) => `${tick}` })
      : stepAxis(curves.length, { title: "Choice", text: (place) => `${place + 1}` }),
    y: logAxis(
      all.flatMap((point) => [point.low, point.high]),
      { title: "Predicted time", text: (tick) => amountText(tick, "s") },
    ),
    draw,
  };
}

export function planPage() {
  const points = table("choices")
    .rows.map((row) => ({
      ...page.points[row.index],
      time: row.get("predicted_time"),
      low: row.get("predicted_low"),
      high: row.get("predicted_high"),
    }))
    .filter((point) => point.time > 0);
  const allCurves = [...Map.groupBy(points, (point) => point.curve)];
  const curves = page.along ? allCurves.slice(0, COLOURS) : allCurves;
  const chart = new Chart("Predicted times, with their ranges", 380);
  chart.show(curves.length > 0 ? predictionPlot(curves) : null);
  const undrawn = page.points.length - points.length;
  return {
    sections: [
      section(
        "summary",
        "Summary",
        chart.node,
        legend(
          curves.map(([name], index) => [
            colourAt(index),
            page.along ? name : `${index + 1}: ${name}`,
          ]),
        ),
        allCurves.length > curves.length &&
          remark(
            `These are the first ${curves.length} of ${allCurves.length} curves; the table has them all.`,
          ),
        undrawn > 0 && remark(`Not drawn, with no prediction: ${countText(undrawn, "choice")}.`),
        noteList(page.notes),
      ),
      new Tables(tables, () => null).node,
    ],
  };
}
