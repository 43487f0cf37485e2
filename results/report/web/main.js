import { comparisonPage } from "./comparison.js";
import { page } from "./data.js";
import { html, pairList, show } from "./dom.js";
import { historyPage } from "./history.js";
import { planPage } from "./plan.js";
import { runPage } from "./run.js";

function themeButton() {
  const root = document.documentElement;
  const onclick = () => {
    const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? usual) === "dark" ? "light" : "dark";
  };
  return html("button", { type: "button", id: "theme", onclick }, "Light / dark");
}

function heading() {
  const commands = Object.values(page.commands ?? {}).map((text) => [
    "Command",
    html("code", {}, text),
  ]);
  return [html("h1", {}, page.title), pairList([...Object.entries(page.facts), ...commands])];
}

function drawPage() {
  const kinds = { run: runPage, comparison: comparisonPage, history: historyPage, plan: planPage };
  const { sections, control } = kinds[page.kind]();
  const links = sections
    .filter(Boolean)
    .map((node) => html("a", { href: `#${node.id}` }, node.ariaLabel));
  const bar = document.getElementById("bar");
  document.title = `${page.title} · layer_bench`;
  show(bar, bar.firstChild, html("nav", {}, links), control, themeButton());
  show(document.getElementById("main"), heading(), sections);
}

drawPage();
