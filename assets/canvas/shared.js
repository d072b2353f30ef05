// Helpers for every component. Python joins the files that a component needs into one module.

function make(tag, className, parent, text) {
  const element = document.createElement(tag);
  element.className = className;
  if (text) element.textContent = text;
  parent?.append(element);
  return element;
}

function makeButton(parent, text, title, action) {
  const button = make("button", "", parent, text);
  button.type = "button";
  button.title = title;
  button.setAttribute("aria-label", title);
  button.addEventListener("click", action);
  return button;
}

function makeRoot(className) {
  const root = make("div", `gw-root ${className}`);
  root.dataset.lmSuppressShortcuts = "true"; // Or JupyterLab takes the keys.
  return root;
}

function parseSvg(text) {
  const template = document.createElement("template");
  template.innerHTML = text;
  return template.content.querySelector("svg");
}

function boundsOf(svg) {
  const [x, y, width, height] = svg.getAttribute("viewBox").split(" ").map(Number);
  return { x, y, width, height };
}

// A line is too thin to point at, so each gets a wide, invisible twin.
function widenLines(svg, selector) {
  for (const path of svg.querySelectorAll(`${selector} > path`)) {
    const twin = path.cloneNode();
    twin.setAttribute("class", "gw-hit");
    path.before(twin);
  }
}

// Each component is its own module, so the members of the link groups meet on the window.
const linkMembers = (globalThis.graftworkLinks ??= new Set());

// Joins a link group. Returns a function to call after the component's elements have changed.
function joinLinks(model, root) {
  const member = { model, hovered: "", paint };
  const group = () =>
    [...linkMembers].filter((m) => m === member || (model.link_group && m.model.link_group === model.link_group));
  const paintGroup = () => group().forEach((m) => m.paint());
  let linked = [];

  function paint() {
    const keys = new Set(group().flatMap((m) => [m.hovered, ...m.model.lit]));
    for (const [element, own] of linked) element.classList.toggle("gw-lit", own.some((key) => keys.has(key)));
  }

  function hover(target) {
    const link = target?.closest("[data-link]")?.dataset.link;
    const key = link ? JSON.parse(link)[0] : "";
    if (key === member.hovered) return;
    member.hovered = key;
    paintGroup();
    if (model.report_hover) model.hovered = key;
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
