// @ts-check
// A button that opens a menu of actions.

import { element, follow, icon } from "./dom.js";

const ARROW = "M7 10l5 5 5-5z";
/** @type {Record<string, string>} */
const LOOKS = { contained: "primary", outlined: "accented", text: "accented bare" };

/** @param {{model: Model<{label: string, variant: string, disabled: boolean, texts: string[]}>}} context */
export function render({ model }) {
  /** @param {number} entry */
  function choose(entry) {
    menu.hidePopover();
    model.send_msg({ entry });
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const place = items.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const next = { ArrowDown: place + 1, ArrowUp: place - 1, Home: 0, End: -1 }[event.key];
    if (event.key === "Tab") menu.hidePopover();
    if (next === undefined) return;
    event.preventDefault();
    items.at(next % items.length)?.focus();
  }

  function place() {
    if (!menu.matches(":popover-open")) return;
    const { left, bottom } = opener.getBoundingClientRect();
    menu.style.left = `${Math.max(0, Math.min(left, innerWidth - menu.offsetWidth - 8))}px`;
    menu.style.top = `${Math.max(0, Math.min(bottom + 4, innerHeight - menu.offsetHeight - 8))}px`;
  }

  /** @type {HTMLButtonElement[]} */
  const items = model.texts.map((text, entry) =>
    element("button", { role: "menuitem", class: "quiet", autofocus: entry === 0, onclick: () => choose(entry) }, text));
  /** @type {HTMLElement} */
  const menu = element("div", {
    id: "actions", class: "actions", role: "menu", popover: "auto", "aria-label": model.label,
    onkeydown: onKey, onbeforetoggle: () => requestAnimationFrame(place),
  }, ...items);
  /** @type {HTMLButtonElement} */
  const opener = element("button", { class: LOOKS[model.variant], popovertarget: "actions", "aria-haspopup": "menu" },
    model.label, icon(ARROW));
  follow(model, ["disabled"], () => {
    opener.disabled = model.disabled;
  });
  return element("div", { class: "filled" }, opener, menu);
}
