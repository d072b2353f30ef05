// The drawing tools. `click` gets the id under the pointer, or null, and the point, or null from the keyboard.

export const isNode = (editor, key) => editor.item(key)?.kind === "node";
export const hasTentacles = (editor, key) => ["box", "hyperedge"].includes(editor.item(key)?.kind);

export function connect(editor, from, to, at) {
  const [tail, head] = [editor.item(from), editor.item(to)];
  editor.pick([]);
  if (isNode(editor, from) && isNode(editor, to)) editor.send({ do: "add_edge", nodes: [tail.name, head.name] });
  else if (isNode(editor, from) && !hasTentacles(editor, to)) editor.send({ do: "add_edge", nodes: [tail.name], at });
  else if (isNode(editor, from)) editor.send({ do: "attach", key: to, nodes: [...head.nodes, tail.name] });
  else if (isNode(editor, to)) editor.send({ do: "attach", key: from, nodes: [...tail.nodes, head.name] });
}

const pickedNames = (editor) => editor.picked.map((key) => editor.item(key).name);

function placeBox(editor, at) {
  editor.send({ do: "add_box", name: editor.boxName(), nodes: pickedNames(editor), at });
  editor.pick([]);
}

function placeHyperedge(editor, at) {
  if (editor.picked.length < 3) return editor.say("A hyperedge joins three or more nodes. Click them first.");
  editor.send({ do: "add_edge", nodes: pickedNames(editor), at });
  editor.pick([]);
}

export const TOOLS = {
  select: {
    name: "Select",
    shortcut: "v",
    hint: () => "Click anything to edit it, and drag to move it. Double-click empty space for a new node.",
    keys: "Arrows select · Shift+arrows move · Enter edits · Delete removes",
    click: (editor, key) => editor.select(key),
    enter: (editor) => editor.focusInspector(),
  },
  node: {
    name: "Node",
    shortcut: "n",
    hint: () => "Click empty space to add a node.",
    keys: "Enter adds a node · Shift+arrows move it · L labels it",
    click: (editor, key, at) => (isNode(editor, key) ? editor.select(key) : editor.send({ do: "add_node", at })),
    enter: (editor) => editor.send({ do: "add_node" }),
  },
  edge: {
    name: "Edge",
    shortcut: "e",
    hint: (editor) =>
      editor.picked.length
        ? "Now the other end: a node, the same node for a loop, or empty space for a new node."
        : `Drag from node to node, or click one and then the other.${editor.view.graph_only ? "" : " From a box, this adds a tentacle."}`,
    keys: "Arrows choose a node · Space picks each end · Esc cancels",
    visits: ["node", "box", "hyperedge"],
    click(editor, key, at) {
      if (editor.picked.length) connect(editor, editor.picked[0], key, at);
      else if (isNode(editor, key) || hasTentacles(editor, key)) editor.pick([key]);
      else editor.select(key);
    },
  },
  box: {
    name: "Box",
    shortcut: "b",
    rulesOnly: true,
    about: "a nonterminal",
    hint(editor) {
      const rank = editor.view.nonterminals.find(([name]) => name === editor.boxName())?.[1];
      const left = rank - editor.picked.length;
      if (left > 0) return `Click the node for tentacle ${editor.picked.length + 1} of ${rank}. Then click where the box goes.`;
      return left === 0 ? "Click empty space to place the box." : "Click its nodes in order, then click where the box goes.";
    },
    keys: "Arrows choose a node · Space picks it · Enter places the box · Esc cancels",
    visits: ["node"],
    click(editor, key, at) {
      if (editor.picked.includes(key)) editor.pick(editor.picked.filter((other) => other !== key));
      else if (isNode(editor, key)) editor.pick([...editor.picked, key]);
      else if (key && !editor.picked.length) editor.select(key);
      else placeBox(editor, at);
    },
    enter: (editor) => placeBox(editor, null),
  },
  hyperedge: {
    name: "Hyperedge",
    shortcut: "h",
    hint: () => "Click three or more nodes in order, then click where the hyperedge goes.",
    keys: "Arrows choose a node · Space picks it · Enter places the hyperedge · Esc cancels",
    visits: ["node"],
    click(editor, key, at) {
      if (isNode(editor, key)) editor.pick([...editor.picked, key]);
      else if (key && !editor.picked.length) editor.select(key);
      else placeHyperedge(editor, at);
    },
    enter: (editor) => placeHyperedge(editor, null),
  },
  external: {
    name: "External",
    shortcut: "x",
    rulesOnly: true,
    about: "the nodes where a rule is glued in",
    hint: () => "Click nodes in order to mark where the rule is glued in. Click again to unmark.",
    keys: "Arrows choose a node · Space marks or unmarks it",
    visits: ["node"],
    click(editor, key) {
      editor.select(key);
      if (isNode(editor, key)) editor.send({ do: "toggle_external", node: editor.item(key).name });
    },
  },
  erase: {
    name: "Erase",
    shortcut: "d",
    hint: () => "Click anything to delete it.",
    keys: "Arrows choose · Space deletes",
    click: (editor, key) => editor.remove(key),
  },
};
