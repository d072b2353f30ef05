import { element, follow, icon } from "./dom.js";
import { saveFile } from "./save.js";

const DOWNLOAD_ICON = "M5 20h14v-2H5zM19 9h-4V3H9v6H5l7 7z";

export function render({ model }) {
  const button = element("button", { onclick: () => model.send_msg({}) });
  follow(model, ["label", "description", "variant", "disabled"], () => {
    button.replaceChildren(...(model.saves ? [icon(DOWNLOAD_ICON)] : []), model.label);
    button.className = { contained: "primary", outlined: "accented", text: "accented bare" }[model.variant];
    button.title = model.description;
    button.disabled = model.disabled;
  });
  model.on("msg:custom", saveFile);
  return element("div", { class: "filled" }, button);
}
