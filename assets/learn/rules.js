// The Learn page's list of rules.

import { magnifyThumbnails, thumbnail } from "../canvas/thumbnails.js";
import { element, follow, icon } from "../widgets/dom.js";

const LOCK = "M18 8h-1V6A5 5 0 0 0 7 6v2H6a2 2 0 0 0-2 2v10a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2V10a2 2 0 0 0-2-2zM9 6a3 3 0 0 1 6 0v2H9z";
const DRAG_MS = 60;
const THUMBNAIL_SCALE = 1.3;
const MOST_STACKED = 5;

function ruleRow(model, { rule, svg, colour, ink, title }) {
  const number = rule + 1;
  const set = (weight) => model.send_msg({ rule, weight });
  let figure = null, held = false, typed = false, sent = 0, timer = null;
  const drag = () => {
    clearTimeout(timer);
    timer = setTimeout(() => { sent = Date.now(); set(handle.value); }, Math.max(0, sent + DRAG_MS - Date.now()));
  };
  const handle = element("input", {
    type: "range", min: 0.001, max: 0.999, step: 0.001, tabindex: -1, "aria-hidden": "true", title: "Drag to set this weight",
    oninput: drag, onpointerdown: () => { held = true; }, onpointerup: () => { held = false; handle.blur(); },
  });
  const field = element("input", {
    class: "weight", inputmode: "decimal", "aria-label": `Weight of rule ${number}`,
    oninput: () => { typed = true; },
    onchange: () => { typed = false; set(field.value); },
    onfocus: () => field.select(),
    onkeydown: (event) => { if (event.key === "Escape") { typed = false; show(figure); } },
  });
  const lock = element("button", {
    class: "quiet lock", "aria-label": `Freeze rule ${number}`, title: "Freeze: EM leaves this weight as it is",
    onclick: () => model.send_msg({ rule }),
  }, icon(LOCK));
  const [before, bar, truth] = ["before", "bar", "truth"].map((name) => element("i", { class: name }));
  const words = element("div", { class: "words" });
  const picture = thumbnail(svg, THUMBNAIL_SCALE);
  picture.title = title;
  const row = element("div", {
    class: "rule", role: "listitem", "data-rule": number, style: `--colour: ${colour}`,
    onpointerenter: () => model.send_msg({ hover: String(rule) }),
  },
    element("b", { class: "badge", style: `color: ${ink}` }, String(number)), picture,
    element("div", { class: "gauge" }, element("div", { class: "track" }, before, bar, truth, handle), field, lock, words));

  function show(latest) {
    figure = latest;
    if (!figure) return;
    bar.style.width = `${100 * figure.bar}%`;
    before.style.width = `${100 * (figure.before ?? 0)}%`;
    truth.style.left = `${100 * figure.truth}%`;
    truth.hidden = figure.truth == null;
    row.classList.toggle("counting", figure.counting);
    if (!held) handle.value = figure.bar;
    if (!typed && field.value !== figure.text) field.value = figure.text;
    lock.setAttribute("aria-pressed", figure.frozen);
    if (words.textContent !== figure.words) words.textContent = figure.words;
  }
  return { rule, row, show };
}

export function render({ model }) {
  const list = element("div", { class: "rules", role: "list", "aria-label": "Rules", onpointerleave: () => model.send_msg({ hover: "" }) });
  const only = element("select", { "aria-label": "Show the rules of", onchange: () => model.send_msg({ only: only.value }) });
  const range = element("span", { class: "muted" });
  const [previous, next] = [[-1, "Previous rules", "‹"], [1, "Next rules", "›"]].map(([turn, label, text]) =>
    element("button", { class: "quiet", "aria-label": label, onclick: () => model.send_msg({ turn }) }, text));
  const footer = element("div", { class: "footer" }, only, range, previous, next);
  let rows = [];

  const showFigures = () => {
    const figures = model.figures;
    rows.forEach(({ show }, place) => show(figures[place]));
  };
  follow(model, ["sheet"], () => {
    const { rules = [], first = 0, total = 0, names = [] } = model.sheet;
    rows = rules.map((rule) => ruleRow(model, rule));
    list.replaceChildren(...rows.map(({ row }) => row));
    list.classList.toggle("stacked", rules.length <= MOST_STACKED);
    list.scrollTo(0, 0);
    only.replaceChildren(new Option("All nonterminals", ""), ...names.map((name) => new Option(`<${name}>`, name)));
    only.value = model.sheet.only ?? "";
    only.hidden = names.length < 2;
    range.textContent = `${first + 1}–${first + rules.length} of ${total.toLocaleString("en")}`;
    range.hidden = previous.hidden = next.hidden = rules.length === total;
    previous.disabled = first === 0;
    next.disabled = first + rules.length >= total;
    showFigures();
  });
  model.on("figures", showFigures);
  model.on("msg:custom", showFigures);
  model.on("lit", () => {
    for (const { rule, row } of rows) {
      if (row.classList.toggle("lit", rule === model.lit)) row.scrollIntoView({ block: "nearest", container: "nearest" });
    }
  });
  const frame = element("div", { class: "frame" }, list, footer);
  magnifyThumbnails(frame, ".rule");
  return frame;
}
