// @ts-check
// A box for a number or a line of text.

import { element, follow } from "./dom.js";

const REMARK_MS = 8000;

/** @typedef {{value: string, remark?: string, steps?: boolean}} Shown */
/** @param {{model: Model<{label: string, disabled: boolean, shown: Shown, help?: string, live?: boolean}>}} context */
export function render({ model }) {
  let unsent = false;
  let timer = 0;

  /** @param {{steps?: number, entered?: boolean}} [more] */
  function send(more) {
    if (unsent || more) model.send_msg({ ...(unsent && { text: input.value }), ...more });
    unsent = false;
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const steps = model.shown.steps && { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.isComposing) return;
    if (steps) send({ steps });
    else if (event.key === "Enter") send({ entered: true });
    else if (event.key === "Escape" && unsent) {
      unsent = false;
      input.value = model.shown.value;
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  function onInput() {
    unsent = true;
    say("");
    if (model.live) send();
  }

  // The remark floats above the page, where no card can cut it off.
  /** @param {string} text */
  function say(text) {
    clearTimeout(timer);
    remark.textContent = text;
    input.ariaInvalid = text ? "true" : null;
    if (!remark.isConnected) return;
    remark.togglePopover(Boolean(text));
    if (!text) return;
    const { left, bottom } = input.getBoundingClientRect();
    remark.style.left = `${Math.min(left, innerWidth - remark.offsetWidth - 8)}px`;
    remark.style.top = `${Math.min(bottom + 4, innerHeight - remark.offsetHeight)}px`;
    timer = setTimeout(say, REMARK_MS, "");
  }

  /** @type {HTMLInputElement} */
  const input = element("input", {
    id: "input", autocomplete: "off", spellcheck: "false", "aria-describedby": "remark help",
    oninput: onInput, onkeydown: onKey, onblur: () => send(),
  });
  /** @type {HTMLElement} */
  const remark = element("div", { id: "remark", class: "remark", role: "alert", popover: "manual" });
  const label = element("label", { for: "input", class: "clipped" });
  /** @type {(steps: number, text: string, title: string) => HTMLButtonElement} */
  const stepper = (steps, text, title) =>
    element("button", { class: "quiet", title, tabindex: -1, "aria-hidden": "true", onclick: () => send({ steps }) }, text);
  const steppers = model.shown.steps ? [stepper(-1, "−", "Less"), stepper(1, "+", "More")] : [];

  follow(model, ["label", "disabled"], () => {
    label.textContent = model.label;
    for (const control of [input, ...steppers]) control.disabled = model.disabled;
  });
  follow(model, ["shown"], () => {
    // An answer to earlier typing must not overwrite later typing.
    if (unsent || (model.live && input.matches(":focus"))) return;
    if (input.value !== model.shown.value) input.value = model.shown.value;
    say(model.shown.remark ?? "");
  });
  return element("div", { "data-lm-suppress-shortcuts": "true" },
    element("div", { class: "field" }, label, input, ...steppers),
    model.help ? element("div", { id: "help", class: "help muted" }, model.help) : null,
    remark);
}
