// The Heatmap component. A canvas holds the colours, one pixel a cell; elements hold the text.

import { element, follow } from "./dom.js";
import { joinLinks, makeRoot } from "../canvas/shared.js";
import { fullText, legendOf, paintCells, shadeOf, shortText, unpack } from "./heatmap_scale.js";

const MOST_ELEMENTS = 1600;
const MARK_WORDS = { pinned: "pinned", forbidden: "forbidden" };
const KEY_MOVES = {
  ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0],
  PageUp: [-10, 0], PageDown: [10, 0], Home: [0, -Infinity], End: [0, Infinity],
};

// The labels of the rows or of the columns. Each is a member of the link group, so a cell can light two keys.
function makeAxis(model, className) {
  const labels = element("div", { class: `axis ${className}`, "aria-hidden": "true" });
  const relink = joinLinks(model, labels);
  let source = "";
  return {
    labels,
    show(axis) {
      if (source === (source = JSON.stringify(axis))) return;
      labels.replaceChildren(...axis.labels.map((text, place) => element(
        "div",
        {
          class: place === axis.labels.length - axis.apart && "apart",
          title: text, "data-link": axis.links[place]?.length ? JSON.stringify(axis.links[place]) : null,
        },
        element("span", {}, text))));
      relink();
    },
    thin(size, room) {
      const stride = Math.ceil(room / size);
      const order = labels.querySelector(".apart") ? [...labels.children].reverse() : [...labels.children];
      order.forEach((label, place) => label.classList.toggle("skipped", place % stride > 0));
    },
    point(place) {
      labels.querySelector(".pointed")?.classList.remove("pointed");
      const label = labels.children[place];
      label?.classList.add("pointed");
      (label ?? labels).dispatchEvent(new Event("pointerover", { bubbles: true }));
    },
  };
}

function placed(attributes, [row, column], ...children) {
  const made = element("div", attributes, ...children);
  made.style.setProperty("--row", row);
  made.style.setProperty("--column", column);
  return made;
}

// Sizes in pixels for a matrix in this much room.
function measure(sheet, width, height, font, enlarged) {
  const longest = (axis) => axis.labels.reduce((most, label) => Math.max(most, label.length), 1) * font * 0.58 + 10;
  const [rows, columns] = [sheet.rows.labels.length, sheet.columns.labels.length];
  const left = Math.min(longest(sheet.rows), width * 0.3, font * 12);
  const fitWidth = Math.min(font * 6.5, (width - left - 6) / columns);
  const upright = longest(sheet.columns) - 8 > Math.max(fitWidth, enlarged ? font * 2.8 : 0);
  const top = upright ? Math.min(longest(sheet.columns), height * 0.28, font * 9) : font * 1.7;
  const fitHeight = Math.min(font * 4.6, (height - top - 6) / rows);
  const cramped = fitHeight < font * 1.1 || fitWidth < font * 1.1;
  const [least, most] = enlarged && cramped ? [font * 1.5, font * 2.8] : [0.2, 0.2];
  return { left, top, upright, cramped, width: Math.max(most, fitWidth), height: Math.max(least, fitHeight) };
}

export function render({ model }) {
  const root = makeRoot("gw-heatmap");
  const [rows, columns] = [makeAxis(model, "rows"), makeAxis(model, "columns")];
  const [canvas, cells, marks] = [element("canvas"), element("div"), element("div")];
  const frames = element("div");
  const field = element("div", { class: "field", role: "grid", tabindex: 0 }, canvas, cells, marks, frames);
  const board = element("div", { class: "board" }, element("div", { class: "corner" }), columns.labels, rows.labels, field);
  const scroller = element("div", { class: "scroller", tabindex: -1 }, board);
  const [rowTitle, columnTitle] = ["row-title", "column-title"].map((name) => element("div", { class: name }));
  const [legend, tip] = [element("div", { class: "legend" }), element("div", { class: "tip", role: "status", hidden: true })];
  const enlarge = element("button", { onclick: () => ((enlarged = !enlarged), fit()) });
  const body = element("div", { class: "body" }, columnTitle, rowTitle, scroller, element("div", { class: "foot" }, legend, enlarge));
  const empty = element("div", { class: "gw-empty" });
  root.append(body, tip, empty);
  let [values, cursor, enlarged] = [[], null, false];

  const shape = () => [model.sheet.rows.labels.length, model.sheet.columns.labels.length];
  const clamped = (cell) => cell.map((place, axis) => Math.max(0, Math.min(shape()[axis] - 1, place)));

  function describe([row, column]) {
    const { sheet } = model;
    const mark = sheet.marks.find((entry) => entry[0] === row && entry[1] === column)?.[2];
    return [
      `${sheet.rows.title} ${sheet.rows.labels[row]}, ${sheet.columns.title} ${sheet.columns.labels[column]}`,
      `${sheet.name}: ${fullText(values[row * shape()[1] + column], sheet.kind)}`,
      MARK_WORDS[mark], sheet.notes[`${row},${column}`],
    ].filter(Boolean);
  }

  function point(cell) {
    cursor = cell;
    rows.point(cell?.[0]);
    columns.point(cell?.[1]);
    const chosen = model.selected.length > 0 && placed({ class: "cell selected" }, model.selected);
    frames.replaceChildren(...[chosen, cell && placed({ class: "cell cursor" }, cell)].filter(Boolean));
    tip.hidden = !cell;
    if (!cell) return;
    tip.replaceChildren(...describe(cell).map((line) => element("div", {}, line)));
    const [at, outer] = [frames.lastChild.getBoundingClientRect(), root.getBoundingClientRect()];
    const below = at.bottom + 8 + tip.offsetHeight < outer.bottom;
    tip.style.left = `${Math.max(0, Math.min(at.right + 4 - outer.left, outer.width - tip.offsetWidth))}px`;
    tip.style.top = `${(below ? at.bottom + 8 : at.top - 8 - tip.offsetHeight) - outer.top}px`;
  }

  function fit() {
    if (body.hidden || !root.clientWidth) return;
    const font = parseFloat(getComputedStyle(root).fontSize);
    const size = measure(model.sheet, root.clientWidth - font * 1.6, root.clientHeight - font * 1.6 - 28, font, enlarged);
    for (const name of ["left", "top", "width", "height"]) root.style.setProperty(`--${name}`, `${size[name]}px`);
    const longest = [...cells.querySelectorAll(".cell")].reduce((most, cell) => Math.max(most, cell.textContent.length), 1);
    const textSize = Math.min(font * 1.05, size.height * 0.8, (size.width - 3) / (longest * 0.54));
    cells.style.fontSize = `${textSize}px`;
    root.classList.toggle("wordless", textSize < 9);
    root.classList.toggle("upright", size.upright);
    root.classList.toggle("enlarged", enlarged && size.cramped);
    rows.thin(size.height, font * 1.05);
    columns.thin(size.width, font * 1.05);
    enlarge.hidden = !size.cramped;
    enlarge.textContent = enlarged ? "Fit" : "Enlarge";
  }

  function drawCells(sheet, shades) {
    const width = shape()[1];
    const cell = (row, column) => {
      const place = row * width + column;
      const strong = shadeOf(shades[place], sheet)[3] > 0.72;
      const attributes = { class: strong ? "cell strong" : "cell", role: "gridcell", "data-cell": `${row},${column}` };
      return placed({ ...attributes, "data-value": values[place] }, [row, column], shortText(values[place], sheet.kind));
    };
    const line = (_, row) => element("div", { role: "row" }, ...sheet.columns.labels.map((_, column) => cell(row, column)));
    cells.replaceChildren(...(values.length <= MOST_ELEMENTS ? sheet.rows.labels.map(line) : []));
    marks.replaceChildren(...sheet.marks.map(([row, column, mark]) => placed({ class: `cell ${mark}` }, [row, column])));
  }

  function draw() {
    const { sheet } = model;
    body.hidden = !sheet.values;
    empty.textContent = body.hidden ? model.empty_text : "";
    if (body.hidden) return point(null);
    values = unpack(sheet.values);
    const shades = sheet.shades ? unpack(sheet.shades) : values;
    paintCells(canvas, shades, sheet);
    drawCells(sheet, shades);
    rows.show(sheet.rows);
    columns.show(sheet.columns);
    [rowTitle.textContent, columnTitle.textContent] = [sheet.rows.title, sheet.columns.title];
    legend.replaceChildren(...legendOf(sheet));
    root.style.setProperty("--rows", shape()[0]);
    root.style.setProperty("--columns", shape()[1]);
    root.classList.toggle("pickable", model.pickable);
    field.setAttribute("aria-label", model.description);
    fit();
    point(cursor && clamped(cursor));
  }

  function cellAt(event) {
    const box = field.getBoundingClientRect();
    const shares = [(event.clientY - box.top) / box.height, (event.clientX - box.left) / box.width];
    return clamped(shares.map((share, axis) => Math.floor(share * shape()[axis])));
  }

  const pick = ([row, column], other) => model.send_msg({ row, column, other: other && model.has_other_pick });
  const entry = () => clamped(model.selected.length ? model.selected : [0, 0]);
  field.addEventListener("pointermove", (event) => String(cellAt(event)) === String(cursor) || point(cellAt(event)));
  field.addEventListener("pointerleave", () => point(null));
  field.addEventListener("focus", () => field.matches(":focus-visible") && point(cursor ?? entry()));
  field.addEventListener("blur", () => field.matches(":hover") || point(null));
  field.addEventListener("click", (event) => pick(cellAt(event), event.shiftKey));
  field.addEventListener("contextmenu", (event) => {
    if (!model.has_other_pick) return;
    event.preventDefault();
    pick(cursor ?? cellAt(event), true);
  });
  field.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [move, from] = [KEY_MOVES[event.key], cursor ?? entry()];
    if (move) {
      point(clamped([from[0] + move[0], from[1] + move[1]]));
      frames.lastChild.scrollIntoView({ block: "nearest", inline: "nearest" });
      point(cursor);
    } else if (event.key === "Enter" || event.key === " ") pick(from, event.shiftKey);
    else return;
    event.preventDefault();
    event.stopPropagation();
  });

  const observer = new ResizeObserver(fit);
  observer.observe(root);
  model.on("remove", () => observer.disconnect());
  model.on("selected", () => body.hidden || point(cursor && clamped(cursor)));
  follow(model, ["sheet", "empty_text"], draw);
  return root;
}
