// Lists the runs that the page's fragment asks for, as in `#fails=tone&version=2.4`.
// Everything from the data is set as text, never as markup.
"use strict";
const byId = (id) => document.getElementById(id);
const packed = JSON.parse(byId("packed").textContent);
const labels = new Map([...packed.facets, ["since", "Since"], ["run", "Run"]]);
const dialog = document.querySelector("dialog");
const texts = new Map([...document.querySelectorAll("[data-run]")].map((node) => [node.dataset.run, node]));
const PAGE = dialog ? 100 : 20;
const order = { column: "day", sign: -1 };
const collator = new Intl.Collator("en", { numeric: true });
let nShown = PAGE;

const runs = packed.runs.map(([id, day, hasPage, isReadable, numbers]) => {
  const facts = numbers.map((number) => packed.facts[number]);
  const valuesOf = (wanted) => facts.filter(([facet]) => facet === wanted).map(([, value]) => value).join(", ");
  const reasons = packed.reasons.filter(valuesOf).map((facet) => `${labels.get(facet)} ${valuesOf(facet)}`);
  const status = valuesOf("status");
  if (status) reasons.push(status === "approved" ? "Approved" : `Held: ${status}`);
  const [version, category] = ["version", "category"].map(valuesOf);
  return { id, day: day ?? "", version, category, why: reasons.join(" · "), hasPage, isReadable, facts };
});

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function matches(run, [facet, value]) {
  if (facet === "since") return run.day >= value;
  if (facet === "run") return run.id === value;
  if (facet !== "q") return run.facts.some((fact) => fact[0] === facet && fact[1] === value);
  const words = [run.id, run.day, run.why, run.facts.map((fact) => fact[1]), texts.get(run.id)?.textContent];
  return !value || words.join(" ").toLowerCase().includes(value.toLowerCase());
}

// A run has one category, so several of them are alternatives. Every other filter must hold.
function matching(filters) {
  const categories = filters.filter(([facet]) => facet === "category");
  const holds = (run, filter) => (filter[0] === "category" ? categories : [filter]).some((each) => matches(run, each));
  return runs.filter((run) => filters.every((filter) => holds(run, filter)));
}

function row(run) {
  const links = element("span", { className: "links" });
  if (run.isReadable) links.append(element("a", { href: `conversations.html#${new URLSearchParams({ run: run.id })}` }, "Read"));
  if (run.hasPage && packed.url) {
    const href = `${packed.url}/r/${encodeURIComponent(run.id)}`;
    links.append(element("a", { href, target: "_blank" }, "Open in LangSmith ↗"));
  }
  const id = element("code", { title: run.id }, run.id.replace(/^([\da-f]{8})-[\da-f-]{27}$/, "$1"));
  const cells = [id, run.day, run.version, run.category, run.why].map((cell) => element("span", {}, cell));
  const line = element("div", { className: "run" }, ...cells, links);
  return texts.size ? element("article", { className: "card" }, line, texts.get(run.id)) : line;
}

// Offers each fact that some of these runs have, and not all.
function narrowings(found) {
  const counts = new Map();
  for (const run of found) for (const fact of run.facts) counts.set(fact, (counts.get(fact) ?? 0) + 1);
  const useful = [...counts].filter(([, count]) => count < found.length).sort(([a], [b]) => collator.compare(a[1], b[1]));
  const option = ([fact, count]) => new Option(`${fact[1]} (${count})`, JSON.stringify(fact));
  return packed.facets
    .map(([facet, label]) => element("optgroup", { label }, ...useful.filter(([fact]) => fact[0] === facet).map(option)))
    .filter((group) => group.children.length);
}

const asked = () => (location.hash.includes("=") ? [...new URLSearchParams(location.hash.slice(1))] : []);

function ask(filters) {
  history.replaceState(null, "", `#${new URLSearchParams(filters.length ? filters : { q: "" })}`);
  nShown = PAGE;
  show();
}

function show() {
  const filters = asked();
  if (dialog && !filters.length) return dialog.close();
  const found = matching(filters);
  found.sort((a, b) => order.sign * collator.compare(a[order.column], b[order.column]));
  const chip = (filter) => {
    const onclick = () => ask(filters.filter((other) => other !== filter));
    return element("button", { className: "chip", title: "Remove this filter", onclick }, `${labels.get(filter[0])} ${filter[1]} ✕`);
  };
  byId("filters").replaceChildren(...filters.filter(([facet]) => labels.has(facet)).map(chip));
  byId("search").value = new Map(filters).get("q") ?? "";
  byId("narrow").replaceChildren(new Option("Add a filter", ""), ...narrowings(found));
  const cut = found.length > nShown ? `, of which ${nShown} are shown` : "";
  byId("count").textContent = `${found.length.toLocaleString("en")} ${found.length === 1 ? "run" : "runs"}${cut}.`;
  byId("rows").replaceChildren(...found.slice(0, nShown).map(row));
  byId("more").hidden = !cut;
  for (const button of document.querySelectorAll("[data-sort]")) {
    button.dataset.arrow = button.dataset.sort === order.column ? (order.sign > 0 ? "↑" : "↓") : "";
  }
  if (!dialog) return;
  byId("read").href = `conversations.html${location.hash}`;
  const nReadable = found.filter((run) => run.isReadable).length;
  byId("read").textContent = `Read ${nReadable < found.length ? `${nReadable} of ` : ""}these conversations`;
  byId("read").hidden = !nReadable;
  if (!dialog.open) dialog.showModal();
}

if (byId("rows")) {
  byId("texts")?.remove();
  byId("search").oninput = ({ target }) => ask([...asked().filter(([facet]) => facet !== "q"), ["q", target.value]]);
  byId("narrow").onchange = ({ target }) => {
    const added = JSON.parse(target.value);
    ask([...asked().filter(([facet]) => added[0] !== "category" || facet !== "category"), added]);
  };
  byId("more").onclick = () => { nShown += 5 * PAGE; show(); };
  addEventListener("hashchange", () => { nShown = PAGE; show(); });
  show();
}

if (dialog) {
  byId("close").onclick = () => dialog.close();
  dialog.addEventListener("click", ({ target, offsetX }) => {
    if (target === dialog && offsetX < 0) dialog.close(); // On the backdrop.
  });
  dialog.addEventListener("close", () => {
    if (!dialog.open && asked().length) history.replaceState(null, "", location.href.split("#")[0]);
  });
}

addEventListener("click", ({ target }) => {
  if (target.dataset.sort) {
    order.sign = order.column === target.dataset.sort ? -order.sign : 1;
    order.column = target.dataset.sort;
    show();
  } else if ("copy" in target.dataset) {
    // Where the clipboard is refused, the command is left selected.
    getSelection().selectAllChildren(target.previousSibling);
    navigator.clipboard?.writeText(target.previousSibling.textContent).then(() => (target.textContent = "Copied"), () => {});
  }
});

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
