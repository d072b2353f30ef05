// The list of nonterminals.

import { element } from "../../widgets/dom.js";
import { makeButton, makeRoot } from "../shared.js";
import { historyKey, makeIconButton, makeInput, makeSelect, Section } from "./controls.js";

function buildNonterminal(list, { name, rank, colour, rules, start }, send) {
  const row = list.appendChild(element("div", { class: "gw-bar" }));
  const act = (what, more) => () => send({ do: what, name, ...more });
  const field = makeInput(row, `Name of <${name}>`, name, (to) => send({ do: "rename_nonterminal", name, to }));
  field.className = "gw-name";
  field.style.background = colour;
  const ranks = Array.from({ length: Math.max(7, rank + 2) }, (_, n) => [n, `${n} node${n === 1 ? "" : "s"}`]);
  makeSelect(row, `External nodes of <${name}>`, ranks, rank, (to) => act("set_rank", { rank: to })());
  const first = makeButton(row, "start", `Start from <${name}>`, act("set_start"));
  first.className = "gw-chip gw-start";
  first.setAttribute("aria-pressed", start);
  makeIconButton(row, "plus", "", `Add a rule for <${name}>`, act("add_rule"));
  makeIconButton(row, "copy", "", `Copy <${name}> and its rules`, act("copy_nonterminal"));
  const title = `Delete <${name}>, its ${rules === 1 ? "rule" : `${rules} rules`} and its boxes`;
  makeIconButton(row, "trash", "", title, act("delete_nonterminal"));
}

export function render({ model }) {
  const root = makeRoot("gw-nonterminals");
  const section = new Section(root.appendChild(element("div", { class: "gw-list" })));
  const send = (action) => model.send_msg(action);
  const draw = () =>
    section.update(model.view, (list) => {
      for (const nonterminal of model.view.rows) buildNonterminal(list, nonterminal, send);
      if (model.view.more) list.append(element("div", { class: "gw-word" }, model.view.more));
    });
  root.addEventListener("keydown", (event) => {
    if (historyKey(event) && event.target.type !== "text") send({ do: historyKey(event) });
  });
  model.on("view", draw);
  draw();
  return root;
}
