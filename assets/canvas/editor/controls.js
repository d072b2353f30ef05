// Form controls for the Grammar page's components.

import { element } from "../../widgets/dom.js";
import { makeButton } from "../shared.js";

const ICONS = {
  select: '<path d="M5 3l11 7-5 1.5-2.5 5z"/>',
  node: '<circle cx="10" cy="10" r="5.5"/>',
  edge: '<path d="M3 16L16 4M9.5 4H16v6.5"/>',
  box: '<rect x="6" y="6" width="8" height="8" rx="1"/><path d="M1 10h5M14 10h5"/>',
  hyperedge: '<circle cx="10" cy="11" r="2.5"/><path d="M10 8.5V2M8 12.5l-5 4M12 12.5l5 4"/>',
  external: '<circle cx="10" cy="10" r="7" fill="currentColor"/><path d="M8.3 8l2-1.5v7" stroke="var(--paper)"/>',
  erase: '<path d="M8 16l-5-5 8-8 6 6-7 7zM6.5 7.5l6 6M8 16h9"/>',
  undo: '<path d="M7 4L3 8l4 4M3 8h9a4 4 0 010 8H9"/>',
  redo: '<path d="M13 4l4 4-4 4M17 8H8a4 4 0 000 8h3"/>',
  copy: '<rect x="7" y="7" width="10" height="10" rx="2"/><path d="M4 13a2 2 0 01-1-2V5a2 2 0 012-2h6a2 2 0 012 1"/>',
  trash: '<path d="M3 6h14M8 6V3h4v3M5 6l1 11h8l1-11"/>',
  up: '<path d="M10 16V4M5 9l5-5 5 5"/>',
  down: '<path d="M10 4v12M5 11l5 5 5-5"/>',
  plus: '<path d="M10 4v12M4 10h12"/>',
};

export function makeIconButton(parent, icon, text, title, action) {
  const button = makeButton(parent, "", title, action);
  button.className = text ? "gw-tool" : "gw-tool gw-bare";
  button.innerHTML = `<svg class="gw-icon" viewBox="0 0 20 20" aria-hidden="true">${ICONS[icon]}</svg>`;
  if (text) button.append(element("span", {}, text));
  return button;
}

export function makeInput(parent, label, value, commit) {
  const input = parent.appendChild(element("input"));
  Object.assign(input, { value, defaultValue: value, title: label, spellcheck: false, autocomplete: "off" });
  input.setAttribute("aria-label", label);
  input.addEventListener("change", () => {
    if (input.replaced) return;
    input.defaultValue = input.value;
    commit(input.value);
  });
  input.addEventListener("keydown", (event) => event.key === "Escape" && (input.value = input.defaultValue));
  return input;
}

// `options` are pairs of a value and its text.
export function makeSelect(parent, label, options, value, commit) {
  const select = parent.appendChild(element("select"));
  select.title = label;
  select.setAttribute("aria-label", label);
  for (const [option, text] of options) select.add(new Option(text, undefined, false, option === value));
  select.addEventListener("change", () => commit(options[select.selectedIndex][0]));
  return select;
}

// A part of a component that is built anew when its data changes. It keeps the focus and unsent typing,
// and waits while it is being pressed, so that a click never lands on a control that has just gone.
export class Section {
  constructor(holder) {
    Object.assign(this, { element: holder, shown: null, pressed: false, waiting: null, scroll: 0 });
    holder.addEventListener("scroll", () => (this.scroll = holder.scrollTop));
    holder.addEventListener("pointerdown", (event) => {
      this.pressed = !event.target.closest("select");
      const release = () => {
        this.pressed = false;
        this.waiting?.();
      };
      window.addEventListener("pointerup", () => setTimeout(release), { once: true });
    });
  }

  update(data, build) {
    this.waiting = this.pressed ? () => this.update(data, build) : null;
    const json = JSON.stringify(data);
    if (this.pressed || json === this.shown) return;
    this.shown = json;
    const controls = () => [...this.element.querySelectorAll("input, select, button")];
    const old = this.element.querySelector(":focus");
    const place = controls().indexOf(old);
    if (old) old.replaced = true;
    this.element.replaceChildren();
    build(this.element);
    if (this.scroll) this.element.scrollTop = this.scroll;
    if (!old) return;
    const all = controls();
    const same = all.find((control) => control.title === old.title && !control.disabled);
    (same ?? all[Math.min(place, all.length - 1)])?.focus({ preventScroll: true });
    if (same?.type !== "text") return;
    if (old.value !== old.defaultValue) {
      same.value = old.value;
      // A value set from here fires no change event of its own.
      const flush = () => same.value !== same.defaultValue && same.dispatchEvent(new Event("change"));
      same.addEventListener("blur", flush);
      same.addEventListener("keydown", (event) => event.key === "Enter" && flush());
    }
    same.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
}

// Ctrl+Z and Ctrl+Shift+Z or Ctrl+Y. Returns the action's name, if the event is one of them.
export function historyKey(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return null;
  const key = event.key.toLowerCase();
  return key === "y" || (key === "z" && event.shiftKey) ? "redo" : key === "z" ? "undo" : null;
}
