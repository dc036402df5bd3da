// The page is whole without this. It adds zooming, and picks out one node in every section.
"use strict";

const details = document.getElementById("details");
let chosenRow = null;

function tipOf(element) {
  return element.getAttribute("title") ?? element.querySelector("title").textContent;
}

function highlightEdges(row) {
  const place = row.sectionRowIndex;
  const edges = `path[data-from="${place}"], path[data-to="${place}"]`;
  for (const edge of row.closest(".graph").querySelectorAll(edges)) {
    edge.classList.add("chosen");
    edge.parentNode.insertBefore(edge, edge.parentNode.querySelector("circle"));
  }
}

// Takes a row of the graph or a box of a chart, or null for none.
function choose(element) {
  for (const old of document.querySelectorAll(".chosen")) old.classList.remove("chosen");
  details.hidden = !element;
  chosenRow = null;
  if (!element) return;

  const [heading, ...lines] = tipOf(element).split("\n");
  details.querySelector("b").textContent = heading;
  details.querySelector("p").textContent = lines.join("\n");

  const node = element.dataset.node;
  const marks = node ? document.querySelectorAll(`[data-node="${node}"]`) : [element];
  for (const mark of marks) {
    mark.classList.add("chosen");
    if (mark.matches("tr")) chosenRow = mark;
  }
  if (!chosenRow) return;
  highlightEdges(chosenRow);
  if (element !== chosenRow) {
    const graph = chosenRow.closest(".graph");
    graph.scrollTop = chosenRow.offsetTop - graph.clientHeight / 2;
  }
}

function chooseLinkedNode() {
  if (/^#node-\d+$/.test(location.hash)) choose(document.querySelector(location.hash));
}

document.addEventListener("click", (event) => {
  if (event.target.closest("#details button")) return choose(null);
  const mark = event.target.closest("rect, tr[title]");
  if (mark) choose(mark);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return choose(null);
  const graph = event.target.closest(".graph");
  const direction = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!graph || !direction) return;
  const row = graph.contains(chosenRow) ? chosenRow[direction] : graph.querySelector("tr[title]");
  if (!row) return;
  event.preventDefault();
  choose(row);
  row.scrollIntoView({ block: "nearest" });
});

for (const zoom of document.querySelectorAll(".zoom")) {
  const group = zoom.parentNode;
  const views = [...group.querySelectorAll(".scroll")];
  zoom.hidden = false;
  zoom.addEventListener("input", (event) => {
    const middles = views.map((view) => (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth);
    group.style.setProperty("--zoom", event.target.value);
    views.forEach((view, k) => {
      view.scrollLeft = middles[k] * view.scrollWidth - view.clientWidth / 2;
    });
  });
}

addEventListener("hashchange", chooseLinkedNode);
chooseLinkedNode();
