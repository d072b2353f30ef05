// Inside, outside and posterior of one occurrence, with the sums that give them.

import { element, follow } from "../widgets/dom.js";
import { joinLinks, makeRoot } from "../canvas/shared.js";
import { magnifyThumbnails, thumbnail } from "../canvas/thumbnails.js";

export function render({ model }) {
  const root = makeRoot("gw-formula");
  const page = root.appendChild(element("div", { class: "gw-scroll" }));
  const relink = joinLinks(model, root);
  magnifyThumbnails(root, ".gw-half");
  const div = (name, ...children) => element("div", { class: name }, ...children);
  const fraction = (above, below) => div("gw-fraction", element("span", {}, ...above), element("span", {}, below));
  const tint = (side, text) => element("span", { class: `gw-tint gw-${side}` }, text);

  const half = (side, symbol, { svg, value, words }) =>
    div("gw-half",
      element("div", { "data-value": side }, tint(side, `${symbol}, ${side}`), element("b", {}, ` = ${value}`)),
      thumbnail(svg, 1), div("gw-words", words));

  function factor({ symbol, text, occurrence, rule, help, divides }, place) {
    const link = occurrence ?? rule?.link;
    const badge = rule && element("span", { class: "gw-badge", style: `background: ${rule.colour}; color: ${rule.ink}` }, rule.number);
    const shown = element(occurrence ? "button" : "span",
      { class: "gw-factor", title: help, "data-link": link && JSON.stringify([link]) },
      badge, symbol && element("i", {}, symbol), text);
    if (occurrence) shown.addEventListener("click", () => model.send_msg({ occurrence }));
    return [place > 0 && (divides ? " ÷ " : " × "), shown];
  }

  const term = ({ factors, value }, place) =>
    div("gw-term", element("span", {}, place ? "+" : "="), element("span", {}, ...factors.flatMap(factor)), element("span", {}, value));

  const sum = ({ symbol, general, words, terms, value }) =>
    element("section", { "data-sum": symbol },
      div("gw-general", tint(symbol === "β" ? "inside" : "outside", symbol), ` = ${general}, `, element("span", { class: "gw-words" }, words)),
      ...terms.map(term),
      terms.length !== 1 && div("gw-term gw-total", element("span"), element("span"), element("b", {}, value)));

  follow(model, ["sheet", "empty_text"], () => {
    const { heading, outside, inside, total, posterior, words, sums } = model.sheet;
    const focused = page.matches(":focus-within");
    page.replaceChildren(div(sums ? "gw-heading" : "gw-words", heading ?? model.empty_text));
    if (sums) {
      page.append(
        div("gw-halves", half("outside", "α", outside), half("inside", "β", inside)),
        div("gw-posterior", "posterior =", fraction([tint("outside", "α"), " × ", tint("inside", "β")], "P(graph)"),
          "=", fraction([`${outside.value} × ${inside.value}`], total), "=", element("b", { "data-value": "posterior" }, posterior)),
        div("gw-words", words), ...sums.map(sum));
    }
    if (focused) (page.querySelector("button") ?? page).focus({ preventScroll: true });
    relink();
  });
  page.tabIndex = 0;
  return root;
}
