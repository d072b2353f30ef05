// The text view: a plain text area, over a coloured copy of its visible lines.

import { element } from "../../widgets/dom.js";
import { makeRoot } from "../shared.js";
import { historyKey } from "./controls.js";
import { unsentText } from "./unsent.js";

const TYPING_DELAY_MS = 200;
const TOKENS = /(#.*)|(<(?:"(?:[^"\\]|\\.)*"|[^<>\s]*)>)|"(?:[^"\\]|\\.)*"|(\[[^\]#]*\])|(->|→)/g;

function colourLine(row, line, colours) {
  let done = 0;
  for (const match of line.slice(0, 2000).matchAll(TOKENS)) {
    const [text, comment, nonterminal, weight, arrow] = match;
    row.append(line.slice(done, match.index));
    const look = comment || arrow ? "gw-faint" : weight ? "gw-figure" : "";
    const span = row.appendChild(element("span", { class: look }, text));
    const colour = nonterminal && colours.get(nonterminal);
    if (colour) Object.assign(span.style, { background: colour, color: "#1a1a1a", borderRadius: "3px" });
    done = match.index + text.length;
  }
  row.append(line.slice(done));
}

export function render({ model, view }) {
  const root = makeRoot("gw-text");
  const sheet = root.appendChild(element("div", { class: "gw-sheet" }));
  const copy = sheet.appendChild(element("div", { class: "gw-copy" }));
  const area = sheet.appendChild(element("textarea"));
  const gutter = sheet.appendChild(element("div", { class: "gw-gutter" }));
  const mistake = root.appendChild(element("button", { class: "gw-mistake" }));
  Object.assign(area, { spellcheck: false, wrap: "off", autocapitalize: "off" });
  area.setAttribute("aria-label", "Grammar text");
  mistake.setAttribute("aria-live", "polite");
  gutter.ariaHidden = copy.ariaHidden = "true";
  let sent = model.view.done;
  let timer = null;
  let lines = [];
  const unsent = unsentText(view);

  const caretLine = () => area.value.slice(0, area.selectionStart).split("\n").length;
  const lineHeight = () => parseFloat(getComputedStyle(area).lineHeight) || 19;
  const focused = () => area.matches(":focus");

  function paint() {
    const { line, error } = model.view;
    const colours = new Map(model.view.colours);
    const first = Math.floor(area.scrollTop / lineHeight());
    const shift = first * lineHeight() - area.scrollTop;
    copy.replaceChildren();
    gutter.replaceChildren();
    lines.slice(first, first + 2 + area.clientHeight / lineHeight()).forEach((text, index) => {
      const number = first + index + 1;
      const mark = number === error?.line ? "gw-wrong" : number === line && !error ? "gw-current" : "";
      const row = copy.appendChild(element("div", { class: mark }));
      row.style.textIndent = `${-area.scrollLeft}px`;
      colourLine(row, text, colours);
      gutter.append(element("div", { class: mark }, number));
    });
    for (const layer of [copy, gutter]) layer.style.top = `${shift}px`;
  }

  function send() {
    clearTimeout(timer);
    timer = null;
    model.send_msg({ do: "type", text: area.value, line: caretLine(), serial: ++sent });
  }

  function receive() {
    const { done, error, line } = model.view;
    // An answer to earlier typing must not overwrite later typing.
    const answered = timer === null && done >= sent;
    if (answered) unsent.forget();
    if (answered && area.value !== model.text) {
      const caret = area.selectionStart;
      area.value = model.text;
      area.setSelectionRange(caret, caret);
    }
    lines = area.value.split("\n");
    mistake.hidden = !error;
    mistake.replaceChildren();
    if (error) mistake.append(element("div", {}, error.message));
    if (error?.excerpt) mistake.append(element("pre", {}, error.excerpt));
    const top = ((error?.line ?? line) - 1) * lineHeight();
    const hidden = top < area.scrollTop || top + 2 * lineHeight() > area.scrollTop + area.clientHeight;
    if (hidden && !focused()) area.scrollTop = top - area.clientHeight / 2;
    paint();
  }

  function typed() {
    clearTimeout(timer);
    timer = setTimeout(send, TYPING_DELAY_MS);
    unsent.keep({ text: area.value, caret: area.selectionStart });
    lines = area.value.split("\n");
    paint();
  }

  function restore({ text, caret }) {
    area.value = text;
    area.setSelectionRange(caret, caret);
    typed();
    // Panel drops what Python answers before the page has loaded.
    if (!document.documentElement.dataset.loaded && !view.model.document.is_idle) {
      clearTimeout(timer);
      view.model.document.idle.connect(typed);
    }
    requestAnimationFrame(() => area.focus({ preventScroll: true }));
  }

  area.addEventListener("input", typed);
  area.addEventListener("blur", () => timer !== null && send());
  area.addEventListener("scroll", paint);
  const followCaret = () => timer === null && model.send_msg({ do: "show_line", line: caretLine() });
  area.addEventListener("click", followCaret);
  area.addEventListener("keyup", (event) => /^(Arrow(Up|Down)|Page)/.test(event.key) && followCaret());
  area.addEventListener("keydown", (event) => {
    if (!historyKey(event)) return;
    event.preventDefault();
    if (timer !== null) send();
    model.send_msg({ do: historyKey(event) });
  });
  mistake.addEventListener("click", () => {
    const { line, column } = model.view.error;
    const start = lines.slice(0, (line ?? 1) - 1).reduce((sum, text) => sum + text.length + 1, 0) + (column ?? 1) - 1;
    area.setSelectionRange(start, start + 1);
    area.focus();
  });
  new ResizeObserver(paint).observe(area);
  model.on("view", receive);
  model.on("text", receive);
  model.on("remove", () => clearTimeout(timer));
  if (unsent.earlier) restore(unsent.earlier);
  receive();
  return root;
}
