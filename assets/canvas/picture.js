// The Picture component.

import { element } from "../widgets/dom.js";
import { boundsOf, joinLinks, makeRoot, widenLines } from "./shared.js";
import { canAnimate, morph, play } from "./morph.js";
import { Patcher } from "./patch.js";
import { ARROWS, followPointer, Viewport } from "./viewport.js";

const MOST_WITH_WIDE_LINES = 600;

export function render({ model }) {
  const root = makeRoot("gw-picture");
  const stage = root.appendChild(element("div", { class: "gw-stage" }));
  const empty = root.appendChild(element("div", { class: "gw-empty" }));
  stage.tabIndex = 0;
  stage.setAttribute("role", "group");
  let bounds = null;
  let stop = () => {};
  const viewport = new Viewport(root, stage, () => ({ ...bounds, maxScale: model.max_scale }));
  const patcher = new Patcher();
  const relink = joinLinks(model, root);
  const clickable = () => [...stage.querySelectorAll("[data-click]")];
  const activate = (part) => part && model.send_msg({ click: part.dataset.click });

  function prepare(svg) {
    if (svg.childElementCount <= MOST_WITH_WIDE_LINES) widenLines(svg, ":is([data-click], [data-link], :has(> title))");
    stage.setAttribute("aria-label", svg.getAttribute("aria-label") ?? "Picture");
    for (const part of svg.querySelectorAll("[data-click]")) {
      svg.setAttribute("role", "group");
      part.setAttribute("tabindex", "-1");
      part.setAttribute("role", "button");
      part.setAttribute("aria-label", (part.querySelector("title, text:last-of-type") ?? part).textContent);
    }
  }

  function draw() {
    stop();
    const [before, from] = [viewport.svg, viewport.view];
    const focused = stage.querySelector(":focus");
    const place = clickable().indexOf(focused);
    const svg = patcher.read(model.svg);
    empty.textContent = svg ? "" : model.empty_text;
    root.classList.toggle("gw-blank", !svg);
    viewport.hold(svg);
    if (svg !== before) stage.replaceChildren(...(svg ? [svg] : []));
    if (svg) {
      prepare(svg);
      const old = bounds;
      if (svg !== before) bounds = boundsOf(svg);
      // A zoom is kept while only the colours change.
      viewport.moved &&= ["x", "y", "width", "height"].every((side) => Math.abs(old[side] - bounds[side]) < 12);
      const target = () => (viewport.moved ? viewport.view : viewport.fitted());
      if (before && before !== svg && model.animate && canAnimate(before) && canAnimate(svg)) {
        const frame = morph(before, svg);
        stop = play((t) => {
          const to = target();
          const between = (key) => from[key] + (to[key] - from[key]) * t;
          frame(t);
          viewport.show(viewport.moved ? to : { x: between("x"), y: between("y"), scale: between("scale") });
        });
      } else viewport.show(target());
    }
    if (focused) {
      const all = clickable();
      const same = all.find((part) => part.dataset.id === focused.dataset.id);
      (same ?? all[Math.min(place, all.length - 1)] ?? stage).focus({ preventScroll: true });
    }
    relink();
  }

  stage.addEventListener("pointerdown", (press) => {
    if (press.button !== 0 || !viewport.svg) return;
    const target = press.target.closest("[data-click]");
    followPointer(press, { move: (_, right, down) => viewport.pan(right, down), click: () => activate(target) });
  });

  // Arrow keys go from one clickable element to the next. With Shift, or with none to go to, they pan.
  stage.addEventListener("keydown", (event) => {
    if (!viewport.svg || event.ctrlKey || event.metaKey || event.altKey) return;
    const [all, arrow] = [clickable(), ARROWS[event.key]];
    const place = all.indexOf(event.target);
    if (arrow && all.length && !event.shiftKey) {
      all.at(place < 0 ? 0 : (place + arrow[0] + arrow[1]) % all.length).focus({ preventScroll: true });
    } else if (arrow && (viewport.moved || event.shiftKey)) viewport.pan(-40 * arrow[0], -40 * arrow[1]);
    else if ((event.key === "Enter" || event.key === " ") && place >= 0) activate(event.target);
    else if (!viewport.onKey(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
  });

  model.on("svg", draw);
  model.on("empty_text", draw);
  model.on("max_scale", () => viewport.reset());
  draw();
  return root;
}
