// @ts-check
// Keeps a picture's text readable while the picture shrinks. As on a map, a label stays at the least size for as
// long as it has room, and is then left out.

const LEAST_PIXELS = 9.05;
const MOST_GROWTH = 3;
const MOST_GROWN_LABELS = 400; // Finding room takes the square of their number.
const LETTER_WIDTH = 0.62;
const BASELINE = 0.35;

/** @typedef {{x: number, y: number, width: number, height: number}} Area Its centre and size. */
/** @typedef {{text: SVGTextElement, size: number, x: number, y: number, letters: number}} Label */

/** @type {(part: Element, name: string) => number} */
const measure = (part, name) => Number(part.getAttribute(name));

/** @type {(words: string) => number} Narrow letters count for less. */
const lengthOf = (words) => words.length - 0.45 * (words.match(/[ijltfrI.,:;'!| ]/g)?.length ?? 0);

/** @type {(a: Area, b: Area) => boolean} */
const overlap = (a, b) => 2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;

/** @type {(label: Label, size: number) => Area} */
const areaOf = ({ x, y, letters }, size) => ({ x, y, width: letters * LETTER_WIDTH * size, height: 0.8 * size });

export class Lettering {
  /** @param {SVGSVGElement} svg */
  constructor(svg) {
    this.svg = svg;
    /** @type {Area[]} The nodes and boxes that are drawn. */
    this.shapes = [];
    for (const rect of svg.querySelectorAll("g[data-id] > rect:not([stroke=none])")) {
      const [width, height] = [measure(rect, "width"), measure(rect, "height")];
      this.shapes.push({ x: measure(rect, "x") + width / 2, y: measure(rect, "y") + height / 2, width, height });
    }
    /** @type {Label[]} */
    this.labels = [];
    for (const text of svg.querySelectorAll("text")) {
      const size = measure(text, "font-size");
      const [x, y] = [measure(text, "x"), measure(text, "y") - BASELINE * size];
      if (size) this.labels.push({ text, size, x, y, letters: lengthOf(text.textContent ?? "") });
    }
    // Names matter more than the numbers of tentacles, which are the smallest.
    this.labels.sort((a, b) => b.size - a.size);
    this.least = 0;
    this.cramped = svg.querySelector(".gw-grown, .gw-left-out") !== null; // A patched picture keeps its text.
    this.incomplete = false;
  }

  /**
   * Sets the text for this many pixels to a unit of the picture. `cramped` then says whether any was too small,
   * and `incomplete` whether any is left out.
   * @param {number} scale
   */
  fit(scale) {
    const least = LEAST_PIXELS / scale;
    const [wasCramped, largest, smallest] = [this.cramped, this.labels[0], this.labels.at(-1)];
    if (least === this.least) return;
    this.least = least;
    this.cramped = Boolean(smallest && smallest.size < least);
    const many = this.labels.length > MOST_GROWN_LABELS;
    const wordless = this.cramped && least > largest.size * (many ? 1 : MOST_GROWTH);
    this.svg.classList.toggle("gw-wordless", wordless);
    this.incomplete = wordless;
    if (wordless || !(this.cramped || wasCramped)) return;

    const taken = this.labels.filter(({ size }) => size >= least).map((label) => areaOf(label, label.size));
    for (const label of this.labels) {
      const small = label.size < least;
      const grown = small && !many && least <= MOST_GROWTH * label.size && this.claim(areaOf(label, least), label, taken);
      label.text.classList.toggle("gw-grown", grown);
      if (label.text.classList.toggle("gw-left-out", small && !grown)) this.incomplete = true;
      label.text.style.fontSize = grown ? `${least}px` : "";
      label.text.style.translate = grown ? `0 ${BASELINE * (least - label.size)}px` : "";
    }
  }

  /**
   * A label within a node or a box must stay within it. Any other must keep off them, and off other labels.
   * @param {Area} area
   * @param {Label} label
   * @param {Area[]} taken
   */
  claim(area, label, taken) {
    const own = this.shapes.find((shape) => overlap(shape, areaOf(label, 0)));
    const room = own
      ? area.width <= own.width && area.height <= 0.8 * own.height
      : !this.shapes.some((shape) => overlap(shape, area));
    if (!room || taken.some((other) => overlap(other, area))) return false;
    label.text.classList.toggle("gw-free", !own);
    taken.push(area);
    return true;
  }
}
