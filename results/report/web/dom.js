// Text only ever becomes text nodes and attributes, so no name can turn into markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return show(node, children);
}

/** Replaces the node's children. Nested lists are flattened, and `false` and `null` left out. */
export function show(node, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) fragment.append(child);
  }
  node.replaceChildren(fragment);
  return node;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function section(id, title, ...children) {
  return html("section", { id, "aria-label": title }, html("h2", {}, title), children);
}

export function remark(...children) {
  return html("p", { class: "quiet small" }, children);
}

export function noteList(notes) {
  const items = notes.map((note) =>
    html(
      "li",
      {},
      note.split("`").map((part, place) => (place % 2 ? html("code", {}, part) : part)),
    ),
  );
  return items.length > 0 && html("ul", { class: "notes quiet small" }, items);
}

/** A list of [term, value], without those that have no value. */
export function pairList(pairs) {
  const known = pairs.filter(([, value]) => value);
  const items = known.map(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]);
  return html("dl", { class: "pairs" }, items);
}

/** `choices` are [value, label]. */
export function picker(label, choices, chosen, onChange) {
  const options = choices.map(([value, text]) =>
    html("option", { selected: value === chosen }, text),
  );
  const onchange = (event) => onChange(choices[event.target.selectedIndex][0]);
  return html("label", {}, `${label} `, html("select", { "aria-label": label, onchange }, options));
}

export function checkbox(label, checked, onChange) {
  const onchange = (event) => onChange(event.target.checked);
  return html("label", {}, html("input", { type: "checkbox", checked, onchange }), ` ${label}`);
}

/** Runs `redraw`, and gives the focus to whatever replaces the control that had it. */
export function keepingFocus(container, redraw) {
  const controls = () => [...container.querySelectorAll("button, select, input, [tabindex]")];
  const place = controls().indexOf(document.activeElement);
  redraw();
  controls()[place]?.focus({ preventScroll: true });
}
