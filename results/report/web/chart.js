import { html, show, svg } from "./dom.js";

const MARGIN = { left: 86, right: 24, top: 14, bottom: 44 };
export const COLOURS = 8;

export function colourAt(index) {
  return index >= 0 && index < COLOURS ? `var(--c${index})` : "var(--other)";
}

/** `entries` are [colour, label]. */
export function legend(entries) {
  const items = entries.map(([colour, label]) =>
    html("span", {}, html("i", { class: "swatch", style: `background:${colour}` }), label),
  );
  return html("div", { class: "legend" }, items);
}

function extent(values) {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

// An axis has `fraction`, from a value to its place between 0 and 1, and `ticks`.
export function linearAxis(values, options) {
  const [least, most] = extent(options.fromZero ? [0, ...values] : values);
  const rough = (most - least || Math.abs(most) || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const fine = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power;
  const step = options.isWhole ? Math.max(1, fine) : fine;
  const first = Math.floor(least / step);
  const count = Math.max(1, Math.ceil(most / step) - first);
  const ticks = Array.from({ length: count + 1 }, (_, i) => (first + i) * step);
  return { ticks, fraction: (value) => (value / step - first) / count, ...options };
}

export function logAxis(values, options) {
  const [least, most] = extent(values).map(Math.log10);
  const margin = Math.max(0.08, (most - least) * 0.04);
  const [low, high] = [least - margin, most + margin];
  const ticks = [];
  for (let power = Math.floor(low); power <= high; power++) {
    for (const factor of high - low > 2.5 ? [1] : [1, 2, 5]) ticks.push(factor * 10 ** power);
  }
  const fraction = (value) => (Math.log10(value) - low) / (high - low);
  const inside = ticks.filter((tick) => fraction(tick) >= 0 && fraction(tick) <= 1);
  return { ticks: inside, fraction, low: 10 ** low, high: 10 ** high, ...options };
}

/** For the places 0 to `count` - 1. */
export function stepAxis(count, options) {
  const stride = linearAxis([0, count / 3], { isWhole: true }).ticks[1];
  const ticks = Array.from({ length: Math.ceil(count / stride) }, (_, i) => i * stride);
  return { ticks, fraction: (place) => (place + 0.5) / count, hasGrid: false, ...options };
}

// Leaves out the labels that would run into the one before.
function spacedTicks(axis, place) {
  let end = -Infinity;
  return axis.ticks.filter((tick) => {
    const half = 3.6 * axis.text(tick).length + 10;
    if (place(tick) - half < end) return false;
    end = place(tick) + half;
    return true;
  });
}

function drawAxes({ x, y }, frame) {
  const { left, right, top, bottom } = frame;
  const middle = (top + bottom) / 2;
  return [
    y.ticks.map((tick) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: frame.y(tick), y2: frame.y(tick) }),
      svg("text", { x: left - 8, y: frame.y(tick) + 4, "text-anchor": "end" }, y.text(tick)),
    ]),
    spacedTicks(x, frame.x).map((tick) => [
      x.hasGrid !== false &&
        svg("line", { class: "grid", x1: frame.x(tick), x2: frame.x(tick), y1: top, y2: bottom }),
      svg("text", { x: frame.x(tick), y: bottom + 18, "text-anchor": "middle" }, x.text(tick)),
    ]),
    svg("text", { x: (left + right) / 2, y: bottom + 38, "text-anchor": "middle" }, x.title),
    svg(
      "text",
      { transform: `translate(12 ${middle}) rotate(-90)`, "text-anchor": "middle" },
      y.title,
    ),
  ];
}

/** Circles for the marks. One that another would hide is left out, which keeps thousands quick. */
export function drawPoints(marks) {
  const drawn = new Set();
  return marks.map(({ x, y, radius = 4, colour, isHollow }) => {
    const key = `${Math.round(x / 2)} ${Math.round(y / 2)} ${colour}`;
    if (drawn.has(key)) return null;
    drawn.add(key);
    const look = { class: isHollow ? "point hollow" : "point", style: `color:${colour}` };
    return svg("circle", { ...look, cx: x, cy: y, r: radius });
  });
}

export function drawCurve(marks, attributes) {
  const points = marks.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
  return svg("polyline", { class: "curve", points, ...attributes });
}

function showTooltip(text, box, mark) {
  const tooltip = document.getElementById("tooltip");
  show(tooltip, text);
  tooltip.style.left = "0";
  const left = Math.min(
    box.left + mark.x + 14,
    document.body.clientWidth - tooltip.offsetWidth - 8,
  );
  tooltip.style.left = `${scrollX + left}px`;
  tooltip.style.top = `${scrollY + box.top + mark.y + 14}px`;
}

/**
 * A plot whose marks the pointer and the arrow keys visit. `plot.draw(frame)` gives the `shapes`
 * and the `marks`, each with its `x`, `y` and `describe()`, and perhaps `choose()` and `isChosen()`.
 */
export class Chart {
  #marks = [];
  #visited = -1;
  #cursor = svg("circle", { class: "ring" });
  #choice = svg("circle", { class: "ring" });

  constructor(label, height) {
    this.height = height;
    this.node = html("div", {
      class: "chart",
      style: `height:${height}px`,
      tabindex: 0,
      role: "application",
      "aria-label": `${label}. The arrow keys visit its points.`,
      onpointermove: (event) => this.#visit(this.#nearest(event)),
      onpointerleave: () => this.#visit(-1),
      onblur: () => this.#visit(-1),
      onclick: (event) => this.#marks[this.#nearest(event)]?.choose?.(),
      onkeydown: (event) => this.#press(event),
    });
    new ResizeObserver(() => this.node.clientWidth !== this.width && this.#draw()).observe(
      this.node,
    );
  }

  /** Null shows nothing. */
  show(plot) {
    this.plot = plot;
    this.node.hidden = plot === null;
    this.#draw();
  }

  markChoice() {
    Chart.#ring(
      this.#choice,
      this.#marks.find((mark) => mark.isChosen?.()),
    );
  }

  static #ring(ring, mark) {
    ring.setAttribute("r", mark ? (mark.radius ?? 4) + 3 : 0);
    ring.setAttribute("cx", mark?.x ?? 0);
    ring.setAttribute("cy", mark?.y ?? 0);
  }

  #draw() {
    this.width = this.node.clientWidth;
    if (!this.plot || this.width === 0) return;
    const { plot, width, height } = this;
    const [left, right] = [MARGIN.left, width - MARGIN.right];
    const [top, bottom] = [MARGIN.top, height - MARGIN.bottom];
    const x = (value) => left + plot.x.fraction(value) * (right - left);
    const y = (value) => bottom - plot.y.fraction(value) * (bottom - top);
    const frame = { left, right, top, bottom, x, y };
    const { shapes, marks } = plot.draw(frame);
    this.#marks = marks;
    const parts = [drawAxes(plot, frame), shapes, this.#choice, this.#cursor];
    show(this.node, svg("svg", { width, height, "aria-hidden": "true" }, parts));
    this.#visit(-1);
    this.markChoice();
  }

  #nearest(event) {
    const box = this.node.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    let [nearest, least] = [-1, 24];
    this.#marks.forEach((mark, index) => {
      const distance = Math.hypot(mark.x - x, this.plot.isBars ? 0 : mark.y - y);
      if (distance < least) [nearest, least] = [index, distance];
    });
    return nearest;
  }

  #visit(index) {
    const mark = this.#marks[index];
    this.#visited = index;
    this.node.style.cursor = mark?.choose ? "pointer" : "";
    Chart.#ring(this.#cursor, mark);
    if (mark) showTooltip(mark.describe(), this.node.getBoundingClientRect(), mark);
    else show(document.getElementById("tooltip"));
  }

  #press(event) {
    const last = this.#marks.length - 1;
    const next = Math.min(last, this.#visited + 1);
    const previous = Math.max(0, this.#visited - 1);
    const moves = { ArrowRight: next, ArrowLeft: previous, Home: 0, End: last, Escape: -1 };
    if (event.key in moves) this.#visit(moves[event.key]);
    else if (event.key === "Enter" || event.key === " ") this.#marks[this.#visited]?.choose?.();
    else return;
    event.preventDefault();
  }
}
