// Runs at the end of a page, in a frame, and tells the frame's parent what the browser made of it.
"use strict";

addEventListener("load", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect();
  const middle = (element) => box(element).top + box(element).height / 2;
  const click = (element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const press = (element, key) =>
    element.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const panel = document.getElementById("details");
  const shown = () => (panel.hidden ? null : panel.innerText);

  const drift = all(".graph").flatMap((graph) => {
    const dots = graph.querySelectorAll("circle");
    const rows = [...graph.querySelectorAll("tbody tr")];
    return rows.map((row, k) => Math.abs(middle(row) - middle(dots[k])));
  });
  const shownLabels = all(".labels").map((labels) =>
    [...labels.children].map(box).filter((each) => each.width > 0),
  );
  const crowdedLabels = shownLabels.flatMap((boxes) =>
    boxes.filter((each, k) => k > 0 && each.left < boxes[k - 1].right),
  );
  const colours = ["h1", ".note", "nav a", ".graph tbody th"].map(
    (selector) => getComputedStyle(document.querySelector(selector)).color,
  );
  const result = {
    title: document.title,
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    drift: Math.max(...drift),
    crowdedLabels: crowdedLabels.length,
    fewestLabels: Math.min(...shownLabels.map((boxes) => boxes.length)),
    background: getComputedStyle(document.body).backgroundColor,
    colours,
  };

  const column = all("#cost rect").at(-1);
  click(column);
  const row = document.querySelector("tr.chosen");
  const view = box(row.closest(".graph"));
  result.linked = row.dataset.node === column.dataset.node && all("path.chosen").length > 0;
  result.rowInView = box(row).top >= view.top && box(row).bottom <= view.bottom;

  click(document.getElementById("node-0"));
  result.firstDetails = shown();
  press(document.querySelector(".graph"), "ArrowDown");
  result.nextDetails = shown();
  press(document.body, "Escape");
  result.closed = shown() === null && all(".chosen").length === 0;

  const slider = document.querySelector("#arena .zoom input");
  if (slider) {
    const plot = document.querySelector("#arena svg");
    const before = box(plot).width;
    slider.value = 4;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    result.zoom = box(plot).width / before;
  }
  result.images = document.images.length;
  parent.document.body.dataset.result = encodeURIComponent(JSON.stringify(result));
});
