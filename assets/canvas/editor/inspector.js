// The bar above the canvas, for the rule, and the bar below it, for what is selected.

import { element } from "../../widgets/dom.js";
import { makeButton } from "../shared.js";
import { makeIconButton, makeInput, makeSelect } from "./controls.js";
import { hasTentacles } from "./tools.js";

export function buildRuleBar(bar, editor) {
  const { rule, nonterminals } = editor.view;
  const send = (name, more) => () => editor.send({ do: name, ...more });
  const badge = bar.appendChild(element("span", { class: "gw-number" }, rule.title));
  if (rule.colour) Object.assign(badge.style, { background: rule.colour, color: rule.ink });
  bar.append(element("span", { class: "gw-word" }, "for"));
  const names = nonterminals.map(([name]) => [name, `<${name}>`]);
  makeSelect(bar, "Left side", names, rule.left, (name) => editor.send({ do: "set_left", name }));
  bar.append(element("span", { class: "gw-word" }, "weight"));
  const setWeight = (weight) => editor.send({ do: "set_weight", weight });
  const weight = makeInput(bar, "Weight", rule.weight, setWeight);
  weight.className = "gw-weight";
  weight.placeholder = "auto";
  const slider = makeInput(bar, "Weight slider", "", setWeight);
  Object.assign(slider, { type: "range", min: 0, max: 1, step: 0.05, value: rule.weight || rule.probability });
  slider.addEventListener("input", () => (weight.value = slider.value));
  // A click where the thumb already stands is no change, but it does choose that weight.
  const unmoved = slider.value;
  slider.addEventListener("click", () => slider.value === unmoved && !rule.weight && setWeight(unmoved));
  bar.append(element("span", { class: "gw-word" }, rule.chance));
  if (rule.scaled) makeButton(bar, "Scale to 1", "Scale these weights to add up to 1", send("scale_weights"));
  bar.append(element("span", { class: "gw-spacer" }));
  makeButton(bar, "Tidy", "Tidy: lay the rule out afresh", send("tidy"));
  makeIconButton(bar, "up", "", "Move the rule up", send("move_rule", { step: -1 })).disabled = rule.first;
  makeIconButton(bar, "down", "", "Move the rule down", send("move_rule", { step: 1 })).disabled = rule.last;
  makeIconButton(bar, "copy", "", "Copy the rule", send("copy_rule"));
  makeIconButton(bar, "trash", "", "Delete the rule", send("delete_rule"));
}

// Enter hands the keyboard back to the canvas.
function makeField(bar, editor, label, value, commit) {
  const input = makeInput(bar, label, value, commit);
  input.addEventListener("keydown", (event) => event.key === "Enter" && editor.focus());
  return input;
}

function buildLabel(bar, editor, title, key, label, suggestions) {
  const relabel = (text) => editor.send({ do: "label", key, label: text });
  const field = Object.assign(makeField(bar, editor, title, label, relabel), { placeholder: "label" });
  if (label) makeButton(bar, "×", `Remove ${title.toLowerCase()}`, () => relabel("")).className = "gw-chip";
  else for (const text of suggestions) makeButton(bar, text, `Label it ${text}`, () => relabel(text)).className = "gw-chip";
  return field;
}

function buildNode(bar, editor, key, node) {
  const { rule, suggestions } = editor.view;
  node.labels.forEach((own, index) => buildLabel(bar, editor, index ? `Label ${index + 1}` : "Label", own.key, own.label));
  if (node.labels.length) buildLabel(bar, editor, "Another label", key, "", []).placeholder = "another";
  else buildLabel(bar, editor, "Label", key, "", suggestions.node);
  makeButton(bar, "Loop", "Add a loop", () => editor.send({ do: "add_edge", nodes: [node.name, node.name] }));
  if (editor.view.graph_only) return;
  bar.append(element("span", { class: "gw-word" }, "external"));
  const numbers = Array.from({ length: rule.marked + (node.external ? 1 : 2) }, (_, n) => [n, n || "no"]);
  const renumber = (number) => editor.send({ do: "set_external", node: node.name, number });
  makeSelect(bar, "External number", numbers, node.external, renumber);
  bar.append(element("span", { class: "gw-word" }, "name"));
  const rename = (to) => editor.send({ do: "rename_node", node: node.name, to });
  makeField(bar, editor, "Name in the text", node.name, rename).className = "gw-short";
}

function buildTentacles(bar, editor, key, item) {
  const attach = (nodes) => editor.send({ do: "attach", key, nodes });
  const names = Object.values(editor.view.items).flatMap((other) => (other.kind === "node" ? [other.name] : []));
  bar.append(element("span", { class: "gw-word" }, "tentacles"));
  item.nodes.forEach((node, place) => {
    // A box's nodes all differ, so choosing one that it already has swaps the two.
    const choose = (name) => {
      if (name === null) return attach(item.nodes.toSpliced(place, 1));
      attach(item.nodes.map((old) => (item.kind === "box" && old === name ? node : old)).with(place, name));
    };
    if (place) {
      const swap = () => attach(item.nodes.toSpliced(place - 1, 2, node, item.nodes[place - 1]));
      makeButton(bar, "⇄", `Swap tentacles ${place} and ${place + 1}`, swap).className = "gw-chip";
    }
    const options = [...names.map((name) => [name, `${place + 1}: ${name}`]), [null, "none"]];
    makeSelect(bar, `Tentacle ${place + 1}`, options, node, choose);
  });
  const free = names.filter((name) => item.kind !== "box" || !item.nodes.includes(name));
  const options = [[null, "add…"], ...free.map((name) => [name, name])];
  if (free.length) makeSelect(bar, "Add a tentacle", options, null, (name) => attach([...item.nodes, name]));
}

export function buildInspector(bar, editor) {
  const [key, item] = [editor.selected, editor.item(editor.selected)];
  const names = editor.view.nonterminals.map(([name]) => [name, `<${name}>`]);
  if (editor.tool === "box") {
    bar.append(element("strong", {}, "Next box"));
    const options = [...names, [null, "a new nonterminal"]];
    makeSelect(bar, "Nonterminal of the next box", options, editor.boxName(), (name) => editor.chooseBox(name));
    bar.append(element("span", { class: "gw-word" }, "To change a box that is there, use Select."));
    return;
  }
  const advice = "Select something to label it, or to order its tentacles.";
  if (!item) return bar.append(element("span", { class: "gw-word" }, advice));
  bar.append(element("strong", {}, item.kind[0].toUpperCase() + item.kind.slice(1)));
  if (item.kind === "node") buildNode(bar, editor, key, item);
  else if (item.kind === "box") {
    makeSelect(bar, "Nonterminal", names, item.label, (label) => editor.send({ do: "label", key, label }));
  } else buildLabel(bar, editor, "Label", key, item.label, editor.view.suggestions.edge);
  if (hasTentacles(editor, key)) buildTentacles(bar, editor, key, item);
  if (item.kind === "edge" && editor.view.directed) {
    makeButton(bar, "Reverse", "Reverse the edge", () => editor.send({ do: "attach", key, nodes: item.nodes.toReversed() }));
  }
  bar.append(element("span", { class: "gw-spacer" }));
  makeIconButton(bar, "trash", "", `Delete the ${item.kind} (Delete)`, () => editor.remove(key));
}

export function buildProblems(list, editor) {
  for (const { text, tone, cure } of editor.view.problems) {
    const row = list.appendChild(element("div", { class: `gw-problem gw-${tone}` }));
    row.append(element("span", {}, text));
    if (cure) makeButton(row, cure.text, cure.text, () => editor.send(cure.action));
  }
}
