// What the components that show pictures share: their root, their SVG and linked hover.

import { element } from "../widgets/dom.js";

const HOVER_MS = 50; // Python hears where the pointer rests, not all that it crosses.

export function makeButton(parent, text, title, action) {
  return parent.appendChild(element("button", { type: "button", title, "aria-label": title, onclick: action }, text));
}

export function makeRoot(className) {
  // Without the second attribute, JupyterLab takes the keys.
  return element("div", { class: `gw-root ${className}`, "data-lm-suppress-shortcuts": "true" });
}

export function parseSvg(text) {
  const template = document.createElement("template");
  template.innerHTML = text;
  return template.content.querySelector("svg");
}

export function boundsOf(svg) {
  const [x, y, width, height] = svg.getAttribute("viewBox").split(" ").map(Number);
  return { x, y, width, height };
}

// A line is too thin to point at, so each gets a wide, invisible twin.
export function widenLines(svg, selector) {
  for (const path of svg.querySelectorAll(`${selector}:not(:has(> .gw-hit)) > path`)) {
    const twin = path.cloneNode();
    twin.setAttribute("class", "gw-hit");
    path.before(twin);
  }
}

const linkMembers = new Set();

// Joins a link group. Returns a function to call after the component's elements have changed.
export function joinLinks(model, root) {
  const member = { model, hovered: "", paint };
  const group = () =>
    [...linkMembers].filter((m) => m === member || (model.link_group && m.model.link_group === model.link_group));
  const paintGroup = () => group().forEach((m) => m.paint());
  let linked = [];
  let reporting = 0;

  function paint() {
    const keys = new Set(group().flatMap((m) => [m.hovered, ...m.model.lit]));
    for (const [part, own] of linked) part.classList.toggle("gw-lit", own.some((key) => keys.has(key)));
  }

  function hover(target) {
    const link = target?.closest("[data-link]")?.dataset.link;
    const key = link ? JSON.parse(link)[0] : "";
    if (key === member.hovered) return;
    member.hovered = key;
    paintGroup();
    clearTimeout(reporting);
    if (model.report_hover) reporting = setTimeout(() => model.send_msg({ hover: key }), HOVER_MS);
  }

  root.addEventListener("pointerover", (event) => hover(event.target));
  root.addEventListener("pointerleave", () => hover(null));
  root.addEventListener("focusin", (event) => event.target.matches(":focus-visible") && hover(event.target));
  root.addEventListener("focusout", () => root.matches(":hover") || hover(null));
  model.on("lit", paintGroup);
  model.on("link_group", () => linkMembers.forEach((m) => m.paint()));
  model.on("remove", () => {
    linkMembers.delete(member);
    linkMembers.forEach((m) => m.paint());
  });
  linkMembers.add(member);
  return () => {
    linked = [...root.querySelectorAll("[data-link]")].map((e) => [e, JSON.parse(e.dataset.link)]);
    if (!linked.some(([, own]) => own[0] === member.hovered)) hover(null);
    paintGroup();
  };
}
