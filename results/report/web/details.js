import { table } from "./data.js";
import { html, pairList, remark, show } from "./dom.js";
import { marked } from "./format.js";

function both(first, joint, second) {
  return first && second ? [first, joint, second] : first || second;
}

// The published figures of a layer or a kernel.
function workPairs(row, prefix) {
  return [
    ["Arithmetic", row.figure(`${prefix}_flops`, "flop")],
    [
      "Read, written",
      both(
        row.figure(`${prefix}_dram_read_bytes`, "B"),
        ", ",
        row.figure(`${prefix}_dram_write_bytes`, "B"),
      ),
    ],
    ["Intensity", row.figure(`${prefix}_arithmetic_intensity (flops/byte)`, "flop/B")],
    ["Throughput", row.figure(`${prefix}_arithmetic_throughput (GFlops)`, "GFLOP/s")],
    ["Occupancy", row.figure(`${prefix}_achieved_occupancy (%)`, "%")],
  ];
}

function kernelItem(kernel) {
  const figures = [
    kernel.figure("kernel_duration (us)", "us"),
    kernel.figure("kernel_flops", "flop"),
    kernel.get("kernel_achieved_occupancy (%)") !== null && [
      kernel.figure("kernel_achieved_occupancy (%)", "%"),
      " occupancy",
    ],
  ].filter(Boolean);
  const line = figures.flatMap((figure, place) => [place > 0 && " · ", figure]);
  return html(
    "div",
    { class: "kernel" },
    html("code", {}, kernel.get("kernel_name")),
    html("div", { class: "small" }, line),
  );
}

function layerDetails(row, view) {
  const [summed] = table("layer-kernels").ofLayer(row.layer);
  const kernels = table("kernels").ofLayer(row.layer);
  const jump = (label, rows) =>
    rows.length > 0 && html("button", { type: "button", onclick: () => view.reveal(rows) }, label);
  return [
    html("h3", {}, row.get("name")),
    pairList([
      ["Variant", row.get("variant")],
      ["Type", both(row.get("op"), " ", row.get("shape"))],
      ["Time", both(row.figure("time"), ", ", row.get("share") && `${row.text("share")} of all`)],
      [
        "Limit",
        both(
          row.get("limiter") && marked(row.get("limiter"), row.isModelled("limiter")),
          ", ",
          row.get("roofline_percent") && [row.figure("roofline_percent"), " of the roofline"],
        ),
      ],
      ...(summed ? workPairs(summed, "layer") : []),
      [
        "Flags",
        row.get("flags") &&
          html("span", { class: "warning" }, row.get("flags").replaceAll(";", ", ")),
      ],
      ["Message", row.get("message")],
    ]),
    html(
      "div",
      { class: "controls" },
      jump("Go to its row", [row]),
      jump("Go to its kernels", kernels),
    ),
    kernels.length > 0 && [html("h3", {}, "Kernels"), kernels.map(kernelItem)],
    row.get("command") && [
      html("h3", {}, "To run it again"),
      html("code", { class: "command" }, row.get("command")),
    ],
  ];
}

/** All that is known of the layer that was chosen last. */
export function detailsPanel(view) {
  const panel = html("aside", {
    id: "details",
    class: "details",
    tabindex: -1,
    "aria-label": "The chosen layer",
  });
  view.onLayer(() =>
    show(
      panel,
      view.layer ? layerDetails(view.layer, view) : remark("No layer of this variant ran."),
    ),
  );
  return panel;
}
