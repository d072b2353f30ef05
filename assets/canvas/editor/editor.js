// The rule editor. Python owns the grammar: this sends it actions, and shows the view that comes back.

import { element } from "../../widgets/dom.js";
import { makeRoot } from "../shared.js";
import { historyKey, makeIconButton, Section } from "./controls.js";
import { buildInspector, buildProblems, buildRuleBar } from "./inspector.js";
import { Surface } from "./surface.js";
import { isNode, TOOLS } from "./tools.js";

class Editor {
  constructor(model) {
    Object.assign(this, { model, tool: "select", selected: null, picked: [], keyboard: false, message: "" });
    this.root = makeRoot("gw-editor");
    this.ruleBar = new Section(this.root.appendChild(element("div", { class: "gw-bar gw-rule" })));
    this.ruleBar.element.hidden = model.view.graph_only;
    this.tools = Object.keys(TOOLS).filter((id) => !(model.view.graph_only && TOOLS[id].rulesOnly));
    this.buildToolbar(this.root.appendChild(element("div", { class: "gw-bar gw-tools" })));
    const paper = this.root.appendChild(element("div", { class: "gw-paper" }));
    this.surface = new Surface(paper, this);
    this.problems = new Section(paper.appendChild(element("div", { class: "gw-problems" })));
    this.hint = this.root.appendChild(element("div", { class: "gw-hint" }));
    this.hint.setAttribute("role", "status");
    this.inspector = new Section(this.root.appendChild(element("div", { class: "gw-bar gw-inspector" })));
    this.root.addEventListener("keydown", (event) => this.onKey(event));
    this.sent = model.view.done ?? 0;
    this.receive();
  }

  buildToolbar(bar) {
    this.toolButtons = this.tools.map((id) => {
      const { name, shortcut, about } = TOOLS[id];
      const title = `${name}${about ? `: ${about}` : ""} (${shortcut.toUpperCase()})`;
      const button = makeIconButton(bar, id, name, title, () => this.use(id));
      button.dataset.tool = id;
      button.append(element("kbd", {}, shortcut.toUpperCase()));
      return button;
    });
    bar.append(element("span", { class: "gw-spacer" }));
    this.undo = makeIconButton(bar, "undo", "", "Undo (Ctrl+Z)", () => this.send({ do: "undo" }));
    this.redo = makeIconButton(bar, "redo", "", "Redo (Ctrl+Shift+Z)", () => this.send({ do: "redo" }));
  }

  item(key) {
    return this.view.items[key];
  }

  send(action) {
    this.message = "";
    this.root.setAttribute("aria-busy", "true");
    this.model.send_msg({ ...action, serial: ++this.sent });
  }

  receive() {
    const [old, view] = [this.view, this.model.view];
    this.view = view;
    const afresh = old?.shown !== view.shown;
    // An atom's id is its index, so it names another atom once one has been removed.
    if (afresh || (view.atoms < old.atoms && !isNode(this, this.selected))) this.selected = null;
    this.picked = afresh ? [] : this.picked.filter((key) => this.item(key));
    this.selected = [view.made, this.selected].find((key) => this.item(key)) ?? null;
    if (view.refusal || afresh) this.message = view.refusal;
    if (view.refusal) this.ruleBar.shown = this.inspector.shown = null;
    this.root.setAttribute("aria-busy", view.done < this.sent);
    this.root.classList.toggle("gw-paused", view.paused);
    this.surface.draw(view.svg, afresh);
    this.update();
  }

  update() {
    const { view, tool, selected } = this;
    for (const button of this.toolButtons) button.setAttribute("aria-pressed", button.dataset.tool === tool);
    this.root.dataset.using = tool;
    this.undo.disabled = !view.can_undo;
    this.redo.disabled = !view.can_redo;
    this.hint.textContent = this.hint.title = this.message || this.advice();
    this.hint.classList.toggle("gw-danger", Boolean(this.message));
    this.surface.decorate();
    this.ruleBar.update([view.rule, view.nonterminals], (bar) => buildRuleBar(bar, this));
    this.problems.update(view.problems, (list) => buildProblems(list, this));
    const inspected = [tool === "box", selected, view.items, view.nonterminals, view.directed, this.boxName()];
    this.inspector.update(inspected, (bar) => buildInspector(bar, this));
  }

  advice() {
    const blank = this.tool === "select" && !Object.keys(this.view.items).length;
    if (blank && this.view.graph_only) return "Choose Node, then click to start a graph.";
    if (blank) return "This right side is empty. Choose Node, then click to the right of the arrow.";
    if (!this.keyboard) return TOOLS[this.tool].hint(this);
    const item = this.item(this.selected);
    const chosen = item ? `${item.kind} ${item.name ?? `${item.label}(${item.nodes.join(", ")})`} · ` : "";
    return chosen + TOOLS[this.tool].keys;
  }

  set(changes) {
    Object.assign(this, { message: "" }, changes);
    this.update();
  }

  use(tool) {
    this.set({ tool, picked: [] });
    this.focus();
  }

  select(selected) {
    this.set({ selected });
  }

  pick(picked) {
    this.set({ picked, selected: picked.at(-1) ?? this.selected });
  }

  say(message) {
    this.set({ message });
  }

  setKeyboard(keyboard) {
    if (keyboard !== this.keyboard) this.set({ keyboard, message: this.message });
  }

  remove(key) {
    if (!key) return;
    this.send({ do: "delete", key });
    this.select(null);
    this.focus();
  }

  chooseBox(name) {
    this.set({ box: { name, shown: this.view.shown, known: this.view.nonterminals.length } });
  }

  // The nonterminal of the next box: the one chosen for this rule, or its own. Null asks for a new one.
  boxName() {
    const { shown, nonterminals, rule } = this.view;
    if (this.box?.shown !== shown) return rule.left;
    if (this.box.name === null) return nonterminals.length > this.box.known ? rule.left : null;
    return nonterminals.some(([name]) => name === this.box.name) ? this.box.name : rule.left;
  }

  focus() {
    this.surface.stage.focus({ preventScroll: true });
  }

  focusInspector() {
    const control = this.inspector.element.querySelector("input, select");
    control?.focus({ preventScroll: true });
    control?.select?.();
  }

  onKey(event) {
    const typing = event.target.matches("input:not([type=range]), select");
    const plain = !(event.ctrlKey || event.metaKey || event.altKey || typing);
    const tool = this.tools.find((id) => TOOLS[id].shortcut === event.key.toLowerCase());
    const step = { PageUp: -1, PageDown: 1 }[event.key];
    if (historyKey(event) && event.target.type !== "text") this.send({ do: historyKey(event) });
    else if (event.key === "Escape") this.escape(typing);
    else if (plain && tool) this.use(tool);
    else if (this.view.graph_only) return;
    else if (plain && step) this.send({ do: "show", place: this.view.rule.place + step });
    else if (plain && event.key === "r") this.send({ do: "add_rule" });
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  escape(typing) {
    if (typing) this.focus();
    else if (this.picked.length) this.pick([]);
    else if (this.tool !== "select") this.use("select");
    else this.select(null);
  }
}

export function render({ model }) {
  const editor = new Editor(model);
  model.on("view", () => editor.receive());
  return editor.root;
}
