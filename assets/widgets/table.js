import { element, follow } from "./dom.js";

export function render({ model }) {
  let sheet;
  const [head, body] = [element("tr"), element("tbody")];
  const range = element("span", { class: "muted" });
  const turn = (by, label, text) =>
    element("button", { class: "quiet", "aria-label": label, onclick: () => model.send_msg({ turn: by }) }, text);
  const [previous, next] = [turn(-1, "Previous rows", "‹"), turn(1, "Next rows", "›")];
  const pager = element("div", { class: "pager" }, range, previous, next);
  const empty = element("p", { class: "muted empty" });
  const table = element("table", { "aria-label": model.description }, element("thead", {}, head), body);

  const onKey = (event) => {
    const row = event.currentTarget;
    const target = { Enter: row, " ": row, ArrowDown: row.nextSibling, ArrowUp: row.previousSibling }[event.key];
    if (!target) return;
    event.preventDefault();
    target.focus();
    target.click();
  };
  const mark = () => {
    const rows = [...body.children];
    const entry = rows.find((row) => Number(row.dataset.row) === model.selected);
    for (const row of rows) {
      row.setAttribute("aria-selected", row === entry);
      row.tabIndex = row === (entry ?? rows[0]) ? 0 : -1;
    }
  };
  const heading = (column, index) => {
    const sorted = sheet.sort === index && (sheet.descending ? "descending" : "ascending");
    const arrow = { ascending: " ▲", descending: " ▼" }[sorted] ?? "";
    const button = element(
      "button", { class: "quiet", title: column.help, "data-focus": `c${index}`, onclick: () => model.send_msg({ sort: index }) },
      column.title + arrow);
    return element("th", { class: column.numeric && "number", "aria-sort": sorted }, button);
  };
  const cell = ({ text, colour }, index) =>
    element("td", { class: sheet.columns[index].numeric && "number", title: text.length > 24 && text },
      colour && element("i", { style: `background: ${colour}` }), text);

  follow(model, ["sheet"], () => {
    sheet = model.sheet;
    const { columns, rows, first, total, placeholder } = sheet;
    const focused = table.getRootNode().activeElement?.dataset.focus;
    head.replaceChildren(...columns.map(heading));
    body.replaceChildren(...rows.map(({ row, cells }) => element(
      "tr", { "data-row": row, "data-focus": `r${row}`, onkeydown: onKey, onclick: () => model.send_msg({ pick: row }) },
      ...cells.map(cell))));
    mark();
    table.querySelector(`[data-focus="${focused}"]`)?.focus({ preventScroll: true });
    range.textContent = `${first + 1}–${first + rows.length} of ${total.toLocaleString("en")}`;
    pager.hidden = rows.length === total;
    previous.disabled = first === 0;
    next.disabled = first + rows.length >= total;
    empty.textContent = placeholder;
    empty.hidden = !(table.hidden = total === 0);
  });
  model.on("selected", mark);
  return element("div", { class: "frame" }, element("div", { class: "scroller" }, table, empty), pager);
}
