// @ts-check
// Shows a picture that is too small to read at a readable size, beside the pointer or the focus.

import { element } from "../widgets/dom.js";

const DELAY_MS = 250;
const GAP = 12;
const [LEAST_SCALE, MOST_SCALE] = [0.9, 1.4];

/** @typedef {{x: number, y: number, width: number, height: number}} Bounds */
/**
 * @typedef {object} Subject
 * @property {SVGSVGElement} svg
 * @property {Bounds} bounds What the picture covers, in its own units.
 * @property {DOMRect} beside The part of the window to leave uncovered.
 * @property {{x: number, y: number}} at The point of the window to look at, if the whole will not fit.
 */

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * The copy has its text as first drawn, and nothing that can be pointed at.
 * @param {SVGSVGElement} svg
 */
function plainCopy(svg) {
  const copy = /** @type {SVGSVGElement} */ (svg.cloneNode(true));
  for (const part of copy.querySelectorAll("title, .gw-hit, .gw-overlay, :scope > :is(pattern, rect)")) part.remove();
  for (const part of [copy, ...copy.querySelectorAll("g, text")]) {
    for (const name of part.getAttributeNames()) {
      if (/^(class|style|role|tabindex|data-|aria-)/.test(name)) part.removeAttribute(name);
    }
  }
  return copy;
}

export class Magnifier {
  /**
   * @param {HTMLElement} root The component, whose colours it takes.
   * @param {number} width The most that it covers, in pixels.
   * @param {number} height
   */
  constructor(root, width, height) {
    this.root = root;
    this.room = { width, height };
    /** @type {HTMLElement} */
    this.glass = element("div", { class: "gw-magnifier", popover: "manual", "aria-hidden": "true" });
    /** @type {Subject | null} */
    this.subject = null;
    /** @type {SVGSVGElement | null} */
    this.copy = null;
    this.timer = 0;
    for (const name of ["pointerleave", "pointerdown", "focusout", "wheel"]) {
      root.addEventListener(name, () => this.hide(), { passive: true });
    }
    root.addEventListener("keydown", (event) => event.key === "Escape" && this.hide(), true);
  }

  /** @param {Subject} subject */
  show(subject) {
    const wasOpen = Boolean(this.copy);
    if (subject.svg !== this.subject?.svg) this.hide();
    this.subject = subject;
    if (wasOpen) this.draw();
    else this.timer ||= setTimeout(() => this.draw(), DELAY_MS);
  }

  hide() {
    clearTimeout(this.timer);
    this.timer = 0;
    this.subject = this.copy = null;
    this.glass.remove();
  }

  draw() {
    const toWindow = this.subject?.svg.isConnected && this.subject.svg.getScreenCTM();
    if (!this.subject || !toWindow) return this.hide();
    const { svg, bounds, beside, at } = this.subject;
    if (!this.copy) {
      this.copy = plainCopy(svg);
      this.glass.replaceChildren(this.copy);
      this.root.append(this.glass);
      this.glass.showPopover();
    }
    const type = Number(getComputedStyle(this.root).getPropertyValue("--gw-scale")) || 1;
    const fit = Math.min(this.room.width / bounds.width, this.room.height / bounds.height);
    const scale = clamp(fit, LEAST_SCALE * type, MOST_SCALE * type);
    const width = Math.min(bounds.width, this.room.width / scale);
    const height = Math.min(bounds.height, this.room.height / scale);
    const centre = new DOMPoint(at.x, at.y).matrixTransform(toWindow.inverse());
    const x = clamp(centre.x - width / 2, bounds.x, bounds.x + bounds.width - width);
    const y = clamp(centre.y - height / 2, bounds.y, bounds.y + bounds.height - height);
    this.copy.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    Object.assign(this.copy.style, { width: `${width * scale}px`, height: `${height * scale}px` });

    const { offsetWidth, offsetHeight } = this.glass;
    const right = beside.right + GAP;
    const left = right + offsetWidth < innerWidth ? right : Math.max(0, beside.left - GAP - offsetWidth);
    const top = clamp((beside.top + beside.bottom - offsetHeight) / 2, GAP, innerHeight - GAP - offsetHeight);
    Object.assign(this.glass.style, { left: `${left}px`, top: `${top}px` });
  }
}
