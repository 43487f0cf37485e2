import { amountText, marked, plainMarked } from "./format.js";

const SOURCES = { m: "measured", "~": "modelled", i: "imported" };

class Row {
  constructor(table, index) {
    this.table = table;
    this.index = index;
    this.cells = table.packed.rows[index];
  }

  /** Null if the cell is empty, or the table has no such column. */
  get(column) {
    return this.cells[this.table.places.get(column)] ?? null;
  }

  source(column) {
    return SOURCES[this.table.packed.sources[this.index][this.table.places.get(column)]];
  }

  isModelled(column) {
    return this.source(column) === "modelled";
  }

  text(column, unit = this.table.unit(column)) {
    return plainMarked(amountText(this.get(column), unit), this.isModelled(column));
  }

  figure(column, unit = this.table.unit(column)) {
    return marked(amountText(this.get(column), unit), this.isModelled(column));
  }

  /** The same for all the rows, in any table, that are about one layer of one variant. */
  get layer() {
    return this.get("case") === null ? null : `${this.get("variant")}\n${this.get("case")}`;
  }
}

class DataTable {
  constructor(packed) {
    this.packed = packed;
    this.name = packed.name;
    this.columns = packed.columns;
    this.places = new Map(packed.columns.map((column, place) => [column, place]));
    this.rows = packed.rows.map((_, index) => new Row(this, index));
  }

  unit(column) {
    if (Object.hasOwn(this.packed.units, column)) return this.packed.units[column];
    return column.endsWith("_time") ? "s" : "";
  }

  has(column) {
    return this.places.has(column) && this.rows.some((row) => row.get(column) !== null);
  }

  ofVariant(name) {
    this.byVariant ??= Map.groupBy(this.rows, (row) => row.get("variant"));
    return this.byVariant.get(name) ?? [];
  }

  ofLayer(layer) {
    this.byLayer ??= Map.groupBy(this.rows, (row) => row.layer);
    return this.byLayer.get(layer) ?? [];
  }
}

export const page = JSON.parse(document.getElementById("data").textContent);
export const tables = page.tables.map((packed) => new DataTable(packed));
const NO_TABLE = new DataTable({ columns: [], rows: [], units: {} });

/** An empty one if the page lacks it. */
export function table(name) {
  return tables.find((each) => each.name === name) ?? NO_TABLE;
}

/** Its name, and that of its sweep point. */
export function labelOf({ name, settings: { point } }) {
  return point && !name.endsWith(point) ? `${name} (${point})` : name;
}

export function sum(items, amountOf) {
  return items.reduce((total, item) => total + (amountOf(item) ?? 0), 0);
}

export function largestFirst(items, amountOf) {
  return items.toSorted(
    (one, other) => (amountOf(other) ?? -Infinity) - (amountOf(one) ?? -Infinity),
  );
}

/** Of one call. */
export function timeOf(row) {
  return row.get("time");
}

export function callsOf(row) {
  return row.get("calls") ?? 1;
}

/** Of all its calls, which is what counts in a sum or a ranking. */
export function totalOf(row, column = "time") {
  return row.get(column) === null ? null : row.get(column) * callsOf(row);
}

/** Lists of the layers that do the same work, and so share their samples. */
export function identicalLayers(rows) {
  const keyOf = (row) =>
    JSON.stringify(["op", "shape", "time", "flops", "dram_bytes"].map((key) => row.get(key)));
  return [...Map.groupBy(rows, keyOf).values()];
}
