import { barList, titled } from "./bars.js";
import { Chart, drawPoints, legend, linearAxis, logAxis } from "./chart.js";
import { largestFirst, page, table, tables } from "./data.js";
import { html, noteList, pairList, remark, section, svg } from "./dom.js";
import { amountText, changeText } from "./format.js";
import { Tables } from "./table.js";

const VERDICT_COLOURS = {
  regressed: "var(--bad)",
  improved: "var(--good)",
  same: "var(--c0)",
  inconclusive: "var(--other)",
};
const LARGEST_CHANGES = 8;

export function gateHeadline() {
  const isGood = page.gate === "passed";
  const tone = page.gate === "failed" ? "bad" : isGood ? "good" : "";
  return html("p", { class: `headline ${tone}` }, page.headline);
}

function ratioText(ratio) {
  if (ratio === null) return "?";
  return page.gate === "none" ? `${(1 / ratio).toFixed(2)}× as fast` : changeText(ratio);
}

function changeDescription(row) {
  const interval = `${ratioText(row.get("ratio_low"))} to ${ratioText(row.get("ratio_high"))}`;
  return [
    row.get("case"),
    `${row.text("old_time")} → ${row.text("new_time")}: ${ratioText(row.get("ratio"))} (${interval}), ${row.get("verdict")}`,
    row.get("cause"),
  ]
    .filter(Boolean)
    .join("\n");
}

function changePlot(rows, all) {
  const threshold = rows[0].get("threshold");
  const ratios = [1 / (1 + threshold), 1 + threshold, ...rows.map((row) => row.get("ratio"))];
  const isWide = ratios.some((ratio) => ratio > 3 || ratio < 1 / 3);
  const y = (isWide ? logAxis : linearAxis)(ratios, {
    title: "New time over old, as judged",
    text: (tick) => `${amountText(tick)}×`,
  });
  const x = logAxis(
    rows.map((row) => row.get("old_time")),
    { title: "Old time", text: (tick) => amountText(tick, "s") },
  );
  const draw = (frame) => {
    const inside = (ratio, otherwise) =>
      ratio === null ? otherwise : Math.min(frame.bottom, Math.max(frame.top, frame.y(ratio)));
    const marks = rows.map((row) => ({
      row,
      x: frame.x(row.get("old_time")),
      y: frame.y(row.get("ratio")),
      colour: VERDICT_COLOURS[row.get("verdict")],
      describe: () => changeDescription(row),
      choose: () => all.reveal([row]),
    }));
    const changed = marks.filter(({ row }) =>
      ["regressed", "improved"].includes(row.get("verdict")),
    );
    const intervals = changed.map(({ row, x, colour }) =>
      svg("line", {
        x1: x,
        x2: x,
        y1: inside(row.get("ratio_low"), frame.bottom),
        y2: inside(row.get("ratio_high"), frame.top),
        style: `stroke:${colour}`,
        opacity: 0.5,
      }),
    );
    const level = svg("line", {
      class: "rule",
      x1: frame.left,
      x2: frame.right,
      y1: frame.y(1),
      y2: frame.y(1),
    });
    return { marks, shapes: [level, intervals, drawPoints(marks.toReversed())] };
  };
  return { x, y, draw };
}

function changesSection(all) {
  const judged = table("cases").rows.filter((row) => row.get("ratio") !== null);
  if (judged.length === 0) return false;
  const chart = new Chart("Each case's change against its time", 380);
  chart.show(
    changePlot(
      largestFirst(judged, (row) => Math.abs(row.get("lost_time"))),
      all,
    ),
  );
  const entries = Object.entries(VERDICT_COLOURS).map(([verdict, colour]) => [colour, verdict]);
  return section(
    "changes",
    "Changes",
    chart.node,
    legend(entries),
    remark("A case that changed has a line for its interval. A point leads to its row."),
  );
}

function largestChanges(title, verdict, all) {
  const items = table("cases")
    .rows.filter((row) => row.get("verdict") === verdict)
    .map((row) => ({
      label: row.get("case"),
      amount: Math.abs(row.get("lost_time")),
      share: ratioText(row.get("ratio")),
      colour: VERDICT_COLOURS[verdict],
      choose: () => all.reveal([row]),
    }));
  return (
    items.some((item) => item.amount > 0) &&
    titled(title, barList(items, { unit: "s", count: LARGEST_CHANGES, total: 0, noun: "case" }))
  );
}

export function comparisonPage() {
  const all = new Tables(tables);
  const networks = table("networks").rows.map((row) => [
    row.get("network"),
    `${row.text("old_time")} → ${row.text("new_time")}, ${row.get("change") ?? `${row.text("speedup")}× as fast`}` +
      `, ${row.get("verdict")}` +
      (row.get("cause") ? `; ${row.get("cause")}` : "") +
      (row.get("left_out") > 0 ? `; ${row.get("left_out")} left out` : ""),
  ]);
  const summary = section(
    "summary",
    "Summary",
    gateHeadline(),
    pairList(networks),
    table("cases").has("machine") &&
      remark(
        "Times are as measured. Changes are what is left once the machine's own is taken off.",
      ),
    html(
      "div",
      { class: "columns spaced" },
      largestChanges("Most time lost", "regressed", all),
      largestChanges("Most time won", "improved", all),
    ),
    noteList(page.notes),
    page.to_settle.map((command, place) =>
      remark(
        place === 0 ? "To settle what is inconclusive: " : "Or: ",
        html("code", { class: "command" }, command),
      ),
    ),
  );
  return { sections: [summary, changesSection(all), all.node] };
}
