import { downloadCsv } from "./csv.js";
import { checkbox, html, keepingFocus, noteList, section, show } from "./dom.js";
import { amountText, countText, marked, numberText } from "./format.js";

const ROWS_ON_A_PAGE = 25;
const USUALLY_HIDDEN = ["command", "point"];
const TONES = { regressed: "bad", failed: "bad", improved: "good" };
const collator = new Intl.Collator("en", { numeric: true });

function cellNode(row, column, isNumeric) {
  const value = row.get(column);
  const unit = row.table.unit(column);
  let text = `${value ?? ""}`;
  if (typeof value === "number") text = unit ? amountText(value, unit) : numberText(value);
  const tone = column === "flags" ? "warning" : column === "verdict" && TONES[value];
  const attributes = { class: isNumeric ? "number" : tone, title: value };
  return html("td", attributes, marked(text, row.isModelled(column)));
}

// So that a long name can wrap at its underscores.
function breakable(name) {
  return name.split(/(?<=_)/).flatMap((part) => [part, html("wbr")]);
}

function usualColumns(data) {
  const hasVariants = new Set(data.rows.map((row) => row.get("variant"))).size > 1;
  const { shown } = data.packed;
  const columns = (shown.length > 0 ? shown : data.columns).filter((column) => {
    if (column === "variant") return false;
    if (column === "case" && data.places.has("variant")) return false;
    return !USUALLY_HIDDEN.includes(column) && data.has(column);
  });
  return hasVariants ? ["variant", ...columns] : columns;
}

/** One table, with its search, order, columns and page. Only that page is in the document. */
class TableView {
  #words = [];
  #order = null;
  #page = 0;
  #chosen = new Set();
  #body = html("div");
  #search = html("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
    oninput: (event) => {
      this.#words = event.target.value.toLowerCase().split(/\s+/).filter(Boolean);
      this.#arrange();
    },
  });

  constructor(data, onChoose) {
    this.data = data;
    this.onChoose = onChoose;
    this.columns = usualColumns(data);
    this.offered = [...new Set([...this.columns, ...data.columns])];
    const isNumeric = (column) => data.rows.some((row) => typeof row.get(column) === "number");
    this.numeric = new Set(data.columns.filter(isNumeric));
    const controls = html(
      "div",
      { class: "controls" },
      this.#search,
      this.#chooser(),
      this.#download(),
    );
    this.node = html("div", {}, controls, this.#body, noteList(data.packed.notes));
    this.#arrange();
  }

  /** Turns to those rows, and gives the first the focus. */
  reveal(rows) {
    this.#chosen = new Set(rows);
    if (!this.rows.includes(rows[0])) {
      this.#search.value = "";
      this.#words = [];
      this.#arrange();
    }
    this.#turnTo(Math.floor(this.rows.indexOf(rows[0]) / ROWS_ON_A_PAGE));
    const line = this.#body.querySelector("tr.chosen");
    line.tabIndex = -1;
    line.focus({ preventScroll: true });
    line.scrollIntoView({ block: "center" });
  }

  #chooser() {
    const boxes = this.offered.map((column) =>
      checkbox(column, this.columns.includes(column), (isShown) => {
        const stays = (each) => (each === column ? isShown : this.columns.includes(each));
        this.columns = this.offered.filter(stays);
        this.#draw();
      }),
    );
    const onkeydown = ({ key, currentTarget }) => {
      if (key !== "Escape") return;
      currentTarget.open = false;
      currentTarget.firstChild.focus();
    };
    return html(
      "details",
      { class: "chooser", onkeydown },
      html("summary", {}, "Columns"),
      html("div", {}, boxes),
    );
  }

  // Every column, so that scripts find each in its place.
  #download() {
    const onclick = () => downloadCsv(this.data.name, this.data.columns, this.rows);
    return html("button", { type: "button", onclick }, "Download as CSV");
  }

  #matches(row) {
    row.searched ??= row.cells
      .filter((cell, place) => typeof cell === "string" && this.data.columns[place] !== "command")
      .join("\n")
      .toLowerCase();
    return this.#words.every((word) => row.searched.includes(word));
  }

  #arrange() {
    this.rows = this.data.rows.filter((row) => this.#words.length === 0 || this.#matches(row));
    if (this.#order) {
      const { column, sign } = this.#order;
      const compare = this.numeric.has(column) ? (a, b) => a - b : collator.compare;
      this.rows.sort((one, other) => {
        const [a, b] = [one.get(column), other.get(column)];
        return a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b);
      });
    }
    this.#turnTo(0);
  }

  #sortBy(column) {
    const usual = this.numeric.has(column) && !column.endsWith("index") ? -1 : 1;
    this.#order = { column, sign: this.#order?.column === column ? -this.#order.sign : usual };
    this.#arrange();
  }

  #turnTo(page) {
    this.#page = page;
    keepingFocus(this.#body, () => this.#draw());
  }

  #heading(column) {
    const isSorted = this.#order?.column === column;
    const attributes = {
      scope: "col",
      class: this.numeric.has(column) && "number",
      "aria-sort": isSorted && (this.#order.sign > 0 ? "ascending" : "descending"),
    };
    const button = { type: "button", class: "plain", onclick: () => this.#sortBy(column) };
    return html("th", attributes, html("button", button, breakable(column)));
  }

  #line(row) {
    const cells = this.columns.map((column) => cellNode(row, column, this.numeric.has(column)));
    const named =
      cells[this.columns.findIndex((column) => /^(case|name|layer_name)$/.test(column))];
    if (named && this.onChoose) {
      const button = { type: "button", class: "plain link", onclick: () => this.onChoose(row) };
      show(named, html("button", button, named.textContent));
    }
    return html("tr", { class: this.#chosen.has(row) && "chosen" }, cells);
  }

  #pager(first, count) {
    const last = Math.max(0, Math.ceil(this.rows.length / ROWS_ON_A_PAGE) - 1);
    const turns = { First: 0, Previous: this.#page - 1, Next: this.#page + 1, Last: last };
    const buttons = Object.entries(turns).map(([label, page]) => {
      const isIdle = page === this.#page || page < 0 || page > last;
      const onclick = () => isIdle || this.#turnTo(page);
      return html("button", { type: "button", "aria-disabled": `${isIdle}`, onclick }, label);
    });
    const all = countText(this.rows.length, "row");
    const status = count === 0 ? "No row matches." : `${first + 1} to ${first + count} of ${all}`;
    return html(
      "div",
      { class: "controls pager" },
      last > 0 && buttons,
      html("span", { class: "quiet", role: "status" }, status),
    );
  }

  #draw() {
    const first = this.#page * ROWS_ON_A_PAGE;
    const rows = this.rows.slice(first, first + ROWS_ON_A_PAGE);
    const head = html(
      "thead",
      {},
      html(
        "tr",
        {},
        this.columns.map((column) => this.#heading(column)),
      ),
    );
    const body = html(
      "tbody",
      {},
      rows.map((row) => this.#line(row)),
    );
    const scroller = this.#body.querySelector(".scroller") ?? html("div", { class: "scroller" });
    const { scrollLeft } = scroller;
    show(scroller, html("table", { "aria-label": this.data.packed.title }, head, body));
    show(this.#body, scroller, this.#pager(first, rows.length));
    scroller.scrollLeft = scrollLeft;
  }
}

/** The section with a tab for each table. `chooserFor(table)` may give what a row's name does. */
export class Tables {
  #views = new Map();
  #panel = html("div");

  constructor(all, chooserFor = () => null) {
    this.all = all;
    this.chooserFor = chooserFor;
    this.tabs = all.map((data) =>
      html("button", { type: "button", onclick: () => this.open(data) }, data.packed.title),
    );
    this.node = section("tables", "Tables", html("div", { class: "tabs" }, this.tabs), this.#panel);
    if (all.length > 0) this.open(all[0]);
  }

  open(data) {
    if (!this.#views.has(data)) this.#views.set(data, new TableView(data, this.chooserFor(data)));
    for (const [place, tab] of this.tabs.entries()) {
      tab.setAttribute("aria-pressed", this.all[place] === data);
    }
    show(this.#panel, this.#views.get(data).node);
    return this.#views.get(data);
  }

  reveal(rows) {
    this.open(rows[0].table).reveal(rows);
  }
}
