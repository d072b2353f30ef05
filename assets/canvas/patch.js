// @ts-check
// Between two large pictures in one frame, such as the stages of a derivation, only the groups that differ are
// parsed and laid out. Users' text is escaped, so "<g " always begins a group.

import { parseSvg } from "./shared.js";

const FEWEST_PATCHED = 300;

export class Patcher {
  /** @type {SVGSVGElement | null} */
  #svg = null;
  #frame = "";
  /** @type {Map<string, Element>} Each group on show, by its markup. */
  #groups = new Map();

  /**
   * The element for this markup: the last one, changed in place, or else a new one.
   * @param {string} text
   * @returns {SVGSVGElement | null}
   */
  read(text) {
    const [head, ...groups] = text.replace(/<\/svg>$/, "").split(/(?=<g )/);
    const frame = head.replace(/ aria-label="[^"]*"/, "");
    const wanted = new Set(groups);
    const fresh = groups.filter((group) => !this.#groups.has(group));
    const patchable = wanted.size === groups.length && groups.length >= FEWEST_PATCHED;
    const svg = this.#svg?.childElementCount === this.#groups.size ? this.#svg : null;
    if (!svg || !patchable || frame !== this.#frame || 2 * fresh.length > groups.length) {
      const whole = parseSvg(text);
      const flat = patchable && whole?.childElementCount === groups.length;
      [this.#svg, this.#frame] = [flat ? whole : null, frame];
      this.#groups = new Map(flat ? [...whole.children].map((child, index) => [groups[index], child]) : []);
      return whole;
    }

    const parsed = /** @type {SVGSVGElement} */ (parseSvg(`${head}${fresh.join("")}</svg>`));
    svg.setAttribute("aria-label", parsed.getAttribute("aria-label") ?? "");
    for (const [group, child] of this.#groups) {
      if (wanted.has(group)) continue;
      child.remove();
      this.#groups.delete(group);
    }
    for (const [index, child] of [...parsed.children].entries()) this.#groups.set(fresh[index], child);
    let next = svg.firstElementChild;
    for (const group of groups) {
      const child = /** @type {Element} */ (this.#groups.get(group));
      if (child === next) next = next.nextElementSibling;
      else svg.insertBefore(child, next);
    }
    return svg;
  }
}
