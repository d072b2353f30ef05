// @ts-check
// A check box or a switch.

import { element, follow } from "./dom.js";

/** @param {{model: Model<{label: string, disabled: boolean, shown: {value: boolean}, role: string}>}} context */
export function render({ model }) {
  /** @type {HTMLInputElement} */
  const input = element("input", { type: "checkbox", role: model.role, onchange: () => model.send_msg({ on: input.checked }) });
  const words = element("span");

  follow(model, ["label", "disabled", "shown"], () => {
    input.checked = model.shown.value;
    input.disabled = model.disabled;
    words.textContent = model.label;
  });
  return element("div", {}, element("label", { class: "toggle" }, input, words));
}
