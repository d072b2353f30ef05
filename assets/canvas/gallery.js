// The Gallery component.

import { element } from "../widgets/dom.js";
import { joinLinks, makeButton, makeRoot } from "./shared.js";
import { magnifyThumbnails, thumbnail } from "./thumbnails.js";

const CARD_SCALE = 1.25;

function makeCard(card) {
  const tint = card.colour ? `background: ${card.colour}; color: ${card.ink}` : null;
  const line = element("div", { class: "gw-line" },
    card.badge ? element("span", { class: "gw-badge", style: tint }, card.badge) : null,
    element("span", { class: "gw-caption", title: card.tooltip || card.caption }, card.caption),
    element("span", { class: "gw-detail" }, card.detail));
  return element("div", {
    class: `gw-card gw-${card.note ? card.tone : "plain"}`, role: "option", title: card.tooltip,
    "data-link": card.link ? JSON.stringify([card.link]) : null,
  },
    thumbnail(card.svg, CARD_SCALE),
    card.badge || card.caption || card.detail ? line : null,
    card.note ? element("div", { class: "gw-remark" }, card.note) : null);
}

function makePager(root, model) {
  const pager = root.appendChild(element("div", { class: "gw-pager" }));
  const pages = () => Math.ceil((model.shown.count ?? 0) / model.page_size);
  const previous = makeButton(pager, "‹", "Previous page", () => model.send_msg({ turn: -1 }));
  const number = pager.appendChild(element("input"));
  const total = pager.appendChild(element("span"));
  const next = makeButton(pager, "›", "Next page", () => model.send_msg({ turn: 1 }));
  number.inputMode = "numeric";
  number.setAttribute("aria-label", "Page");
  number.addEventListener("change", () => {
    number.value = Math.max(1, Math.min(pages(), parseInt(number.value, 10) || 1));
    model.send_msg({ page: number.value - 1 });
  });
  return () => {
    const page = Math.floor((model.shown.first ?? 0) / model.page_size);
    pager.hidden = pages() <= 1;
    number.value = page + 1;
    total.textContent = `of ${pages().toLocaleString("en")}`;
    previous.disabled = page === 0;
    next.disabled = page >= pages() - 1;
  };
}

export function render({ model }) {
  const root = makeRoot("gw-gallery");
  const list = root.appendChild(element("div", { class: "gw-cards" }));
  const empty = root.appendChild(element("div", { class: "gw-empty" }));
  const updatePager = makePager(root, model);
  const relink = joinLinks(model, root);
  const enlarge = magnifyThumbnails(root, ".gw-card");
  list.setAttribute("role", "listbox");
  list.tabIndex = 0;
  let sources = [];
  let shownFirst = 0;
  let cursor = model.selected; // Runs ahead of Python while an arrow key is held.
  let passed = []; // The cards that the keys have left, whose selection Python may yet report.

  function markSelected() {
    list.removeAttribute("aria-activedescendant");
    for (const card of list.children) {
      const chosen = Number(card.dataset.index) === cursor;
      card.setAttribute("aria-selected", chosen);
      if (!chosen) continue;
      list.setAttribute("aria-activedescendant", card.id);
      const [inner, outer] = [card.getBoundingClientRect(), list.getBoundingClientRect()];
      const overhang = (low, high) => Math.min(0, inner[low] - outer[low]) || Math.max(0, inner[high] - outer[high]);
      list.scrollBy(overhang("left", "right"), overhang("top", "bottom"));
    }
  }

  function draw() {
    const { first = 0, cards = [] } = model.shown;
    root.dataset.arrangement = model.arrangement;
    root.classList.toggle("gw-fills", /both|height/.test(model.sizing_mode ?? ""));
    root.style.setProperty("--card-width", `${model.card_width}px`);
    root.style.setProperty("--card-height", `${model.card_height}px`);
    list.setAttribute("aria-label", model.label);
    empty.textContent = cards.length ? "" : model.empty_text;
    // Unchanged cards stay, and with them the scroll position and the hover.
    const fresh = cards.map((card) => JSON.stringify(card));
    cards.forEach((card, place) => {
      if (place >= sources.length) list.append(makeCard(card));
      else if (fresh[place] !== sources[place]) list.children[place].replaceWith(makeCard(card));
      list.children[place].dataset.index = first + place;
      list.children[place].id = `card-${first + place}`;
    });
    while (list.children.length > cards.length) list.lastChild.remove();
    if (first !== shownFirst) list.scrollTo(0, 0);
    [sources, shownFirst] = [fresh, first];
    updatePager();
    markSelected();
    relink();
  }

  function choose(index, open) {
    passed = open ? [] : [...passed, cursor];
    cursor = Math.max(0, Math.min(model.shown.count - 1, index));
    markSelected();
    model.send_msg({ index: cursor, open });
  }

  const enlargeChosen = () => enlarge(list.querySelector("[aria-selected=true]") ?? list.firstElementChild);
  list.addEventListener("keyup", ({ key }) => key === "Tab" && enlargeChosen());

  list.addEventListener("click", (event) => {
    const card = event.target.closest(".gw-card");
    if (card) choose(Number(card.dataset.index), true);
  });

  list.addEventListener("keydown", (event) => {
    if (!sources.length || event.ctrlKey || event.metaKey || event.altKey) return;
    const row = [...list.children].filter((card) => card.offsetTop === list.firstChild.offsetTop).length;
    const down = model.arrangement === "grid" ? row : 1;
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -down, ArrowDown: down, Home: -Infinity, End: Infinity };
    const step = { ...steps, PageUp: -model.page_size, PageDown: model.page_size }[event.key];
    if (step) choose(cursor < 0 && event.key.startsWith("Arrow") ? shownFirst : cursor + step, false);
    else if (event.key === "Enter" || event.key === " ") choose(cursor < 0 ? shownFirst : cursor, true);
    else return;
    if (step) enlargeChosen();
    event.preventDefault();
    event.stopPropagation();
  });

  model.on("selected", () => {
    if (model.selected !== cursor && passed.includes(model.selected)) return;
    [cursor, passed] = [model.selected, []];
    markSelected();
  });
  for (const name of ["shown", "arrangement", "card_width", "card_height", "label", "empty_text"]) model.on(name, draw);
  draw();
  return root;
}
