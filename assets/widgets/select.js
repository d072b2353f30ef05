// @ts-check
// A menu.

import { element, follow } from "./dom.js";

/** @param {{model: Model<{label: string, disabled: boolean, shown: {value: string, options: string[]}}>}} context */
export function render({ model }) {
  // On a closed menu, each arrow key would make a choice, and a choice may load other data.
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (!["ArrowUp", "ArrowDown"].includes(event.key) || !select.showPicker) return;
    event.preventDefault();
    select.showPicker();
  }

  /** @type {HTMLSelectElement} */
  const select = element("select", { id: "menu", onkeydown: onKey, onchange: () => model.send_msg({ text: select.value }) });
  const label = element("label", { for: "menu", class: "clipped" });
  let listed = "";

  follow(model, ["label", "disabled", "shown"], () => {
    /** @type {{value: string | null, options: string[]}} */
    const { value, options } = model.shown;
    if (listed !== JSON.stringify(options)) select.replaceChildren(...options.map((text) => new Option(text, text)));
    listed = JSON.stringify(options);
    select.value = select.title = value ?? "";
    select.disabled = model.disabled;
    label.textContent = model.label;
  });
  return element("div", {}, element("div", { class: "field menu" }, label, select));
}
