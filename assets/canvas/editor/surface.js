// The drawing surface: it shows the rule, and turns pointer and keys into uses of the current tool.

import { element, svgElement } from "../../widgets/dom.js";
import { boundsOf, parseSvg, widenLines } from "../shared.js";
import { ARROWS, followPointer, Viewport } from "../viewport.js";
import { connect, hasTentacles, isNode, TOOLS } from "./tools.js";

const GRID = 10;
const LEFT_SIDE_WIDTH = 190;
const AREA_HEIGHT = 190;

export class Surface {
  constructor(parent, editor) {
    Object.assign(this, { editor, groups: new Map(), pointer: null, drag: null, previewing: false });
    this.stage = parent.appendChild(element("div", { class: "gw-stage" }));
    this.stage.tabIndex = 0;
    this.stage.setAttribute("role", "application");
    this.viewport = new Viewport(parent, this.stage, () => ({ ...this.frame, maxScale: 1.9 }));
    this.stage.addEventListener("pointerdown", (event) => this.onPress(event));
    this.stage.addEventListener("dblclick", (event) => this.onDoubleClick(event));
    this.stage.addEventListener("keydown", (event) => this.onKey(event));
    this.stage.addEventListener("pointermove", (event) => this.track(this.spotAt(event)));
    this.stage.addEventListener("pointerleave", () => this.track(null));
  }

  // The frame only ever grows while one rule is shown, so that the drawing holds still under the hand.
  draw(text, afresh) {
    const svg = parseSvg(text);
    const { x, y, width, height } = boundsOf(svg);
    const { graph_only, area_width } = this.editor.view;
    const margin = graph_only ? 0 : LEFT_SIDE_WIDTH;
    const area = { x: -margin, y: -AREA_HEIGHT / 2, width: margin + area_width, height: AREA_HEIGHT };
    this.leftmost = graph_only ? -Infinity : GRID;
    const old = afresh ? area : this.frame;
    const seen = this.viewport.svg && !afresh && boundsOf(this.viewport.svg);
    const inSight =
      seen && x >= seen.x && y >= seen.y && x + width <= seen.x + seen.width && y + height <= seen.y + seen.height;
    if (afresh || !(inSight || this.drag)) {
      const [left, top] = [Math.min(old.x, x), Math.min(old.y, y)];
      const [right, bottom] = [Math.max(old.x + old.width, x + width), Math.max(old.y + old.height, y + height)];
      this.frame = { x: left, y: top, width: right - left, height: bottom - top };
    }
    widenLines(svg, ".gw-edge");
    svg.insertAdjacentHTML(
      "afterbegin",
      `<pattern id="dots" x="-10" y="-10" width="20" height="20" patternUnits="userSpaceOnUse">
         <circle cx="10" cy="10" r="0.7" fill="var(--border)"/></pattern>
       <rect x="-1e4" y="-1e4" width="2e4" height="2e4" fill="url(#dots)"/>
       <rect class="gw-left-side" x="-1e4" y="-1e4" width="${graph_only ? 0 : 9995}" height="2e4"/>`,
    );
    this.groups = new Map([...svg.querySelectorAll("[data-id]")].map((group) => [group.dataset.id, group]));
    this.overlay = svg.appendChild(svgElement("g", { class: "gw-overlay" }));
    this.stage.setAttribute("aria-label", `Drawing of ${svg.getAttribute("aria-label")}`);
    svg.ariaHidden = "true";
    // The <svg> itself stays, because a double click needs one target for both of its clicks.
    if (this.viewport.svg) this.viewport.svg.replaceChildren(...svg.children);
    else this.stage.append(svg);
    this.viewport.hold(this.viewport.svg ?? svg);
    if (afresh || !this.viewport.moved) this.viewport.reset();
    else this.viewport.show(this.viewport.view);
    this.previewing = false;
    if (this.drag) this.dragTo(this.drag.at);
  }

  centre(key) {
    return this.groups.get(key).dataset.at.split(",").map(Number);
  }

  spotAt(event) {
    const { x, y } = this.viewport.pointAt(event);
    return [Math.round(x / GRID) * GRID, Math.round(y / GRID) * GRID];
  }

  // Nodes are small, so a near miss counts.
  keyAt(event) {
    const { x, y } = this.viewport.pointAt(event);
    const hit = this.stage.getRootNode().elementFromPoint(event.clientX, event.clientY)?.closest("[data-id]")?.dataset.id;
    if (isNode(this.editor, hit)) return hit;
    const near = (key) => Math.hypot(this.centre(key)[0] - x, this.centre(key)[1] - y) < 15;
    const node = Object.keys(this.editor.view.items).find((key) => isNode(this.editor, key) && near(key));
    return node ?? (this.editor.item(hit) ? hit : null);
  }

  track(pointer) {
    this.pointer = pointer;
    this.decorate();
  }

  // Marks the selection, and sketches what the next click would add.
  decorate() {
    const { selected, picked, tool } = this.editor;
    for (const [key, group] of this.groups) {
      group.classList.toggle("gw-item", Boolean(this.editor.item(key)));
      group.classList.toggle("gw-selected", key === selected);
      group.classList.toggle("gw-picked", picked.includes(key));
    }
    this.overlay.replaceChildren();
    const sketch = (...shape) => this.overlay.append(svgElement(...shape));
    const [x, y] = this.pointer ?? [];
    picked.forEach((key, place) => {
      const [x1, y1] = this.centre(key);
      if (this.pointer) sketch("line", { x1, y1, x2: x, y2: y });
      const again = picked.slice(0, place).filter((other) => other === key).length;
      if (tool !== "edge") sketch("text", { x: x1 + 10 * again, y: y1 - 18 }, place + 1);
    });
    if (!(x >= this.leftmost) || this.drag) return;
    if (tool === "node") sketch("circle", { cx: x, cy: y, r: 8 });
    if (tool === "box") sketch("rect", { x: x - 14, y: y - 14, width: 28, height: 28, rx: 3 });
  }

  // The dragged shape follows at once. Its lines follow with each preview, of which one is asked for at a time.
  dragTo([x, y]) {
    const { key, sent } = this.drag;
    const at = (this.drag.at = [Math.max(this.leftmost, x), y]);
    if (!this.groups.has(key)) return;
    const [fromX, fromY] = this.centre(key);
    for (const shape of this.groups.get(key).querySelectorAll(isNode(this.editor, key) ? "rect, text" : "rect, rect ~ text")) {
      shape.setAttribute("transform", `translate(${at[0] - fromX} ${at[1] - fromY})`);
    }
    if (this.previewing || String(at) === sent) return;
    this.previewing = true;
    this.drag.sent = String(at);
    this.editor.send({ do: "preview", key, at });
  }

  startMove(key) {
    const move = (event) => {
      if (!this.drag) this.editor.select(key);
      this.drag ??= { key };
      this.dragTo(this.spotAt(event));
    };
    const drop = () => {
      this.editor.send({ do: "move", key, at: this.drag.at });
      this.drag = null;
    };
    return { move, drop };
  }

  onPress(press) {
    if (press.button !== 0 || !this.viewport.svg) return;
    const { editor } = this;
    const key = this.keyAt(press);
    const movable = isNode(editor, key) || hasTentacles(editor, key);
    const click = (event) => {
      const at = this.spotAt(event);
      if (at[0] >= this.leftmost || key || editor.tool === "select") TOOLS[editor.tool].click(editor, key, at);
      else editor.say("The left side draws itself. Draw to the right of the arrow.");
    };
    let gesture = { move: (_, right, down) => this.viewport.pan(right, down) };
    if (movable && editor.tool === "edge") {
      const drop = (event) => {
        const [x, y] = this.spotAt(event);
        const to = this.keyAt(event);
        // Barely leaving the node is a shaky click, and not a loop.
        if (to !== key && (to || x >= this.leftmost)) connect(editor, key, to, [x, y]);
        else if (to !== key) editor.pick([]);
      };
      gesture = { move: () => editor.picked[0] === key || editor.pick([key]), drop };
    } else if (movable) gesture = this.startMove(key);
    editor.setKeyboard(false);
    followPointer(press, { ...gesture, click });
  }

  onDoubleClick(event) {
    if (this.editor.tool !== "select") return;
    const at = this.spotAt(event);
    if (this.keyAt(event)) this.editor.focusInspector();
    else if (at[0] >= this.leftmost) this.editor.send({ do: "add_node", at });
  }

  // Goes through everything that the tool can act on, in reading order from the left.
  visit(step) {
    const { editor } = this;
    const kinds = TOOLS[editor.tool].visits;
    const keys = Object.keys(editor.view.items).filter((key) => !kinds || kinds.includes(editor.item(key).kind));
    keys.sort((a, b) => this.centre(a)[0] - this.centre(b)[0] || this.centre(a)[1] - this.centre(b)[1]);
    const place = keys.indexOf(editor.selected);
    editor.select(keys.at(place < 0 ? Math.min(step, 0) : (place + step) % keys.length) ?? null);
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { editor } = this;
    const [tool, key, arrow] = [TOOLS[editor.tool], editor.selected, ARROWS[event.key]];
    const movable = isNode(editor, key) || hasTentacles(editor, key);
    if (arrow && event.shiftKey && movable) editor.send({ do: "nudge", key, by: arrow.map((sign) => 2 * GRID * sign) });
    else if (arrow && event.shiftKey) this.viewport.pan(-40 * arrow[0], -40 * arrow[1]);
    else if (arrow) this.visit(arrow[0] + arrow[1]);
    else if (event.key === "Enter" && tool.enter) tool.enter(editor);
    else if (event.key === "Enter" || event.key === " ") key && tool.click(editor, key, null);
    else if (event.key === "Delete" || event.key === "Backspace") editor.remove(key);
    else if (event.key === "l" || event.key === "F2") editor.focusInspector();
    else if (!this.viewport.onKey(event.key)) return;
    editor.setKeyboard(true);
    event.preventDefault();
    event.stopPropagation();
  }
}
