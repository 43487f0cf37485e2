import { adviceSection } from "./advice.js";
import { breakdownSection } from "./breakdown.js";
import { labelOf, largestFirst, page, table, tables, totalOf } from "./data.js";
import { picker } from "./dom.js";
import { rooflineSection } from "./roofline.js";
import { summarySection } from "./summary.js";
import { sweepSection } from "./sweep.js";
import { Tables } from "./table.js";

/** The variant and the layer that the reader is looking at. */
class RunView {
  #variantWatchers = [];
  #layerWatchers = [];

  constructor() {
    const offered = tables.filter((data) => data.name !== "summary");
    const goToLayer = (row) => this.goToLayer(table("cases").ofLayer(row.layer)[0]);
    this.tables = new Tables(offered, (data) => (data.places.has("case") ? goToLayer : null));
  }

  onVariant(watcher) {
    this.#variantWatchers.push(watcher);
  }

  onLayer(watcher) {
    this.#layerWatchers.push(watcher);
  }

  chooseVariant(name) {
    this.variant = page.variants.find((variant) => variant.name === name);
    for (const watcher of this.#variantWatchers) watcher();
    this.chooseLayer(largestFirst(table("cases").ofVariant(name), totalOf)[0]);
  }

  chooseLayer(row) {
    this.layer = row;
    for (const watcher of this.#layerWatchers) watcher();
  }

  goToLayer(row) {
    if (row.get("variant") !== this.variant.name) this.chooseVariant(row.get("variant"));
    this.chooseLayer(row);
    document.getElementById("roofline").scrollIntoView();
    document.getElementById("details").focus({ preventScroll: true });
  }

  reveal(rows) {
    this.tables.reveal(rows);
  }
}

export function runPage() {
  const view = new RunView();
  const names = page.variants.map((variant) => variant.name);
  const control = picker(
    "Variant",
    page.variants.map((variant) => [variant.name, labelOf(variant)]),
    names[0],
    (name) => view.chooseVariant(name),
  );
  view.onVariant(() => {
    control.querySelector("select").selectedIndex = names.indexOf(view.variant.name);
  });
  const sections = [
    sweepSection(),
    summarySection(view),
    adviceSection(view),
    rooflineSection(view),
    breakdownSection(view),
    view.tables.node,
  ];
  view.chooseVariant((page.variants.find((variant) => variant.adds_up) ?? page.variants[0]).name);
  return { sections, control: names.length > 1 && control };
}
