// @ts-check
// A few alternatives, side by side.

import { element, follow } from "./dom.js";

/** @param {{model: Model<{label: string, disabled: boolean, shown: {value: string, options: string[]}}>}} context */
export function render({ model }) {
  const group = element("div", { class: "choice", role: "group", "aria-label": model.label || null });
  /** @type {HTMLButtonElement[]} */
  let buttons = [];
  let listed = "";

  follow(model, ["disabled", "shown"], () => {
    /** @type {{value: string | null, options: string[]}} */
    const { value, options } = model.shown;
    if (listed !== JSON.stringify(options)) {
      buttons = options.map((text) => element("button", { onclick: () => model.send_msg({ text }) }, text));
      group.replaceChildren(...buttons);
    }
    listed = JSON.stringify(options);
    buttons.forEach((button, place) => {
      button.setAttribute("aria-pressed", String(options[place] === value));
      button.disabled = model.disabled;
    });
  });
  return group;
}
