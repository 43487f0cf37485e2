import { html } from "./dom.js";

function csvCell(value) {
  if (value === null) return "";
  // A spreadsheet would run such a name as a formula.
  const text = typeof value === "string" && /^[=+\-@\t\r]/.test(value) ? `'${value}` : `${value}`;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function sourcesText(row, columns) {
  const known = columns.filter((column) => row.source(column));
  return JSON.stringify(Object.fromEntries(known.map((column) => [column, row.source(column)])));
}

/** As `--format csv` writes them, with the `sources` of the figures last. */
export function downloadCsv(name, columns, rows) {
  const hasSources = rows.some((row) => columns.some((column) => row.source(column)));
  const lines = rows.map((row) => [
    ...columns.map((column) => row.get(column)),
    ...(hasSources ? [sourcesText(row, columns)] : []),
  ]);
  lines.unshift(hasSources ? [...columns, "sources"] : columns);
  const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  html("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
