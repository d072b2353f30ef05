// @ts-check
// Small pictures that fill their frames. One that is too small to read is enlarged on hover or focus.

import { element } from "../widgets/dom.js";
import { Lettering } from "./lettering.js";
import { Magnifier } from "./magnifier.js";
import { boundsOf, parseSvg } from "./shared.js";

const FAR_SCALE = 0.55;

/** @type {WeakMap<Element, Lettering>} */
const letterings = new WeakMap();

const sizes = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    const { width, height } = boundsOf(target);
    const scale = Math.min(contentRect.width / width, contentRect.height / height);
    if (!target.isConnected) sizes.unobserve(target);
    if (!scale) continue;
    const lettering = letterings.get(target);
    lettering?.fit(scale);
    target.classList.toggle("gw-far", scale < FAR_SCALE);
    target.classList.toggle("gw-cramped", scale < FAR_SCALE || Boolean(lettering?.cramped));
  }
});

/**
 * @param {string} markup From core.drawing, which escapes users' text. It may be empty.
 * @param {number} mostScale How far a small picture is enlarged.
 * @returns {HTMLElement} The frame. Its size is for the stylesheet to set.
 */
export function thumbnail(markup, mostScale) {
  const svg = parseSvg(markup);
  const frame = element("div", { class: "gw-thumb" }, svg);
  if (!svg) return frame;
  const { width, height } = boundsOf(svg);
  svg.style.maxWidth = `calc(${width * mostScale}px * var(--gw-scale, 1))`;
  svg.style.maxHeight = `calc(${height * mostScale}px * var(--gw-scale, 1))`;
  letterings.set(svg, new Lettering(svg));
  sizes.observe(svg);
  return frame;
}

/**
 * @param {HTMLElement} root
 * @param {string} item A selector for what holds one thumbnail and its controls.
 * @returns {(holder: Element | null) => void} Enlarges the thumbnail of an item that has the focus in some other way.
 */
export function magnifyThumbnails(root, item) {
  const magnifier = new Magnifier(root, 640, 440);

  /** @type {(holder: Element | null, pointer?: PointerEvent) => void} */
  function enlarge(holder, pointer) {
    /** @type {SVGSVGElement | null | undefined} */
    const svg = holder?.querySelector("svg.gw-cramped");
    if (!holder || !svg) return magnifier.hide();
    const { x, y, width, height } = svg.getBoundingClientRect();
    const at = pointer ? { x: pointer.clientX, y: pointer.clientY } : { x: x + width / 2, y: y + height / 2 };
    magnifier.show({ svg, bounds: boundsOf(svg), beside: holder.getBoundingClientRect(), at });
  }

  const target = (/** @type {Event} */ event) => /** @type {Element} */ (event.target);
  root.addEventListener("pointermove", (event) => enlarge(target(event).closest(".gw-thumb")?.closest(item) ?? null, event));
  root.addEventListener("focusin", (event) => target(event).matches(":focus-visible") && enlarge(target(event).closest(item)));
  return enlarge;
}
