// The rules, each with a slider for its weight.

import { element, follow } from "../widgets/dom.js";
import { joinLinks, makeRoot } from "../canvas/shared.js";
import { magnifyThumbnails, thumbnail } from "../canvas/thumbnails.js";

export function render({ model }) {
  const root = makeRoot("gw-weights");
  const relink = joinLinks(model, root);
  magnifyThumbnails(root, ".gw-rule");
  let rows = [];

  function makeRow({ index, number, colour, ink, links, svg, text, alone }) {
    const slider = element("input", {
      type: "range", min: 0, max: 1, step: 0.01, disabled: alone, "aria-label": `Weight of rule ${number}`,
      title: alone && "The only rule of its nonterminal always has the weight 1",
      style: `--tint: ${colour}`,
      oninput: () => model.send_msg({ rule: index, weight: slider.valueAsNumber }),
    });
    const [weight, uses] = [element("b"), element("span", { class: "gw-uses" })];
    const badge = element("span", { class: "gw-badge", style: `background: ${colour}; color: ${ink}` }, number);
    const row = element("div", { class: "gw-rule", "data-link": JSON.stringify(links), "data-rule": index },
      Object.assign(thumbnail(svg, 1.2), { title: text }),
      element("div", { class: "gw-line" }, badge, slider, weight), uses);
    return { index, row, slider, weight, uses };
  }

  function showValues() {
    for (const { index, slider, weight, uses } of rows) {
      const value = model.values[index];
      if (!value) continue;
      // The slider in the hand is ahead of what comes back.
      if (!slider.matches(":focus")) slider.value = value.weight;
      weight.textContent = value.text;
      uses.textContent = value.uses;
    }
  }

  follow(model, ["rules"], () => {
    rows = model.rules.map(makeRow);
    root.replaceChildren(element("div", { class: "gw-scroll" }, ...rows.map(({ row }) => row)));
    showValues();
    relink();
  });
  model.on("values", showValues);
  return root;
}
