// The part of a picture that its pane shows: fitted at first, then panned and zoomed at will.

import { element } from "../widgets/dom.js";
import { Lettering } from "./lettering.js";
import { Magnifier } from "./magnifier.js";
import { makeButton } from "./shared.js";

const PANE_MARGIN = 12;
const DRAG_PIXELS = 4;

export class Viewport {
  // `fit` gives the bounds to show and the largest scale for them.
  constructor(root, stage, fit) {
    Object.assign(this, { root, stage, fit, svg: null, view: null, moved: false, typeScale: 1 });
    const controls = root.appendChild(element("div", { class: "gw-zoom" }));
    makeButton(controls, "+", "Zoom in (+)", () => this.zoom(1.4));
    makeButton(controls, "−", "Zoom out (−)", () => this.zoom(1 / 1.4));
    makeButton(controls, "Fit", "Show the whole picture (0)", () => this.reset());
    // The size is remembered, because asking for it in each frame makes the browser lay out the page.
    this.size = { width: 1, height: 1 };
    new ResizeObserver(([{ contentRect }]) => {
      this.size = contentRect;
      this.typeScale = Number(getComputedStyle(stage).getPropertyValue("--gw-scale")) || 1;
      if (this.moved) this.show(this.view);
      else this.reset();
    }).observe(stage);
    stage.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    this.magnifier = new Magnifier(root, 320, 220);
    stage.addEventListener("pointermove", (event) => this.magnify(!event.buttons && { x: event.clientX, y: event.clientY }));
    stage.addEventListener("focusin", ({ target }) => {
      if (target === stage || !target.matches(":focus-visible")) return;
      const { x, y, width, height } = target.getBoundingClientRect();
      this.magnify({ x: x + width / 2, y: y + height / 2 });
    });
  }

  // Takes a new picture, or the same <svg> with new contents.
  hold(svg) {
    this.svg = svg;
    this.lettering = svg && new Lettering(svg);
    this.magnifier.hide();
  }

  // Where labels are left out for lack of room, the part around this point of the window is shown enlarged.
  magnify(at) {
    if (!at || !this.lettering?.incomplete) return this.magnifier.hide();
    const bounds = this.fit();
    const { x, y } = this.pointAt({ clientX: at.x, clientY: at.y });
    if (x < bounds.x || y < bounds.y || x > bounds.x + bounds.width || y > bounds.y + bounds.height) this.magnifier.hide();
    else this.magnifier.show({ svg: this.svg, bounds, at, beside: new DOMRect(at.x - 24, at.y, 48, 0) });
  }

  fitted() {
    const { x, y, width, height, maxScale } = this.fit();
    const room = (pixels) => Math.max(pixels - 2 * PANE_MARGIN, 10);
    const scale = Math.min(maxScale * this.typeScale, room(this.size.width) / width, room(this.size.height) / height);
    return { x: x + width / 2, y: y + height / 2, scale };
  }

  show(view) {
    if (!this.svg) return;
    this.view = view;
    const width = Math.max(this.size.width, 1) / view.scale;
    const height = Math.max(this.size.height, 1) / view.scale;
    this.svg.setAttribute("viewBox", `${view.x - width / 2} ${view.y - height / 2} ${width} ${height}`);
    this.svg.classList.toggle("gw-far", view.scale < 0.55);
    this.svg.classList.toggle("gw-remote", view.scale < 0.2);
    this.lettering.fit(view.scale);
    this.root.classList.toggle("gw-moved", this.moved);
  }

  reset() {
    this.moved = false;
    if (this.svg) this.show(this.fitted());
  }

  pointAt(event) {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return { x: point.x, y: point.y };
  }

  zoom(factor, about = this.view) {
    if (!this.svg) return;
    const scale = Math.min(6, Math.max(this.fitted().scale / 2, this.view.scale * factor));
    const kept = this.view.scale / scale;
    this.moved = true;
    this.show({ x: about.x + (this.view.x - about.x) * kept, y: about.y + (this.view.y - about.y) * kept, scale });
  }

  pan(right, down) {
    const { x, y, scale } = this.view;
    this.moved = true;
    this.show({ x: x - right / scale, y: y - down / scale, scale });
  }

  // The wheel scrolls the page as usual, until the picture has been clicked or Ctrl is held.
  onWheel(event) {
    if (!this.svg || !(event.ctrlKey || event.metaKey || this.root.matches(":focus-within"))) return;
    event.preventDefault();
    this.zoom(Math.exp(-Math.max(-100, Math.min(100, event.deltaY)) / 400), this.pointAt(event));
  }

  // Returns whether the key was one of the viewport's.
  onKey(key) {
    if (key === "+" || key === "=") this.zoom(1.4);
    else if (key === "-") this.zoom(1 / 1.4);
    else if (key === "0") this.reset();
    else return false;
    return true;
  }
}

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// Follows a press to its end: `move` for each step of a drag, then `drop`, or else `click`.
export function followPointer(press, { move, drop, click }) {
  const listening = new AbortController();
  const listen = (name, action) => window.addEventListener(name, action, { signal: listening.signal });
  let last = null;
  listen("pointermove", (event) => {
    if (!last && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < DRAG_PIXELS) return;
    move?.(event, event.clientX - (last ?? press).clientX, event.clientY - (last ?? press).clientY);
    last = event;
  });
  listen("pointerup", (event) => {
    listening.abort();
    (last ? drop : click)?.(event);
  });
  listen("pointercancel", () => {
    listening.abort();
    if (last) drop?.(last);
  });
}
