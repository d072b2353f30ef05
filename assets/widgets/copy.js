// @ts-check
// A button that copies a text.

import { element } from "./dom.js";

const THANKS_MS = 1500;

/** @param {{model: Model<{label: string, text: string}>}} context */
export function render({ model }) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(model.text);
    } catch {
      copySelection(model.text);
    }
    button.textContent = "Copied";
    setTimeout(() => { button.textContent = model.label; }, THANKS_MS);
  };
  const button = element("button", { class: "accented", "aria-label": model.label, onclick: copy }, model.label);
  return element("div", { class: "filled" }, button);
}

/**
 * Browsers keep the clipboard from pages that are not served over HTTPS, such as most class servers.
 * @param {string} text
 */
function copySelection(text) {
  /** @param {ClipboardEvent} event */
  const fill = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}
