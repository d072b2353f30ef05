// Animation from one picture to the next. Elements are matched by their data-id.

const MOST_ANIMATED = 110;
const GLIDE_MS = 380;
const GEOMETRY = ["x", "y", "width", "height", "rx", "d", "points", "stroke-width"];
const NUMBER = /-?\d+(?:\.\d+)?/g;

export function canAnimate(svg) {
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  return !still && svg.querySelectorAll(".gw-node, .gw-box").length <= MOST_ANIMATED;
}

function elementsById(svg) {
  return new Map([...svg.querySelectorAll(":scope > [data-id]")].map((group) => [group.dataset.id, group]));
}

function centreOf(group) {
  return group.dataset.at.split(",").map(Number);
}

function attributeTween(element, name, from) {
  const to = element.getAttribute(name);
  if (from === null || to === null || from === to) return [];
  const starts = from.match(NUMBER).map(Number);
  if (starts.length !== to.match(NUMBER).length) return [];
  return (t) => {
    let index = 0;
    const between = (end) => (starts[index] + (end - starts[index++]) * t).toFixed(2);
    element.setAttribute(name, t === 1 ? to : to.replace(NUMBER, between));
  };
}

function glide(before, after) {
  return [...after.children].flatMap((shape, index) => {
    const old = before.children[index];
    if (old?.tagName !== shape.tagName) return [];
    return GEOMETRY.flatMap((name) => attributeTween(shape, name, old.getAttribute(name)));
  });
}

// `amount` runs from 0 (gone, and shrunk into `origin` if there is one) to 1 (fully there).
function presence(group, origin) {
  const opacity = Number(group.getAttribute("opacity") ?? 1);
  return (amount) => {
    group.style.opacity = amount === 1 ? "" : opacity * amount;
    if (!origin) return;
    const [x, y] = origin.map((value) => value * (1 - amount));
    group.style.transform = amount === 1 ? "" : `translate(${x}px, ${y}px) scale(${amount})`;
  };
}

// Returns a function that shows `after` at a time from 0, when it looks like `before`, to 1.
export function morph(before, after) {
  const [old, current] = [elementsById(before), elementsById(after)];
  const gone = [...old.values()].filter((group) => !current.has(group.dataset.id));
  const added = [...current.values()].filter((group) => !old.has(group.dataset.id));
  // A right side grows out of the one box that it replaces, and shrinks back into it.
  const onlyBox = (groups) => {
    const boxes = groups.filter((group) => group.matches(".gw-box"));
    return boxes.length === 1 ? centreOf(boxes[0]) : null;
  };
  const source = onlyBox(gone);
  const sink = source ? null : onlyBox(added);
  const tweens = added.map((group) => presence(group, source));
  for (const [id, group] of current) if (old.has(id)) tweens.push(...glide(old.get(id), group));
  for (const group of gone) {
    const ghost = group.cloneNode(true);
    for (const name of ["class", "data-id", "data-link", "data-click", "tabindex", "role"]) ghost.removeAttribute(name);
    ghost.style.pointerEvents = "none";
    after.prepend(ghost);
    const show = presence(ghost, sink);
    tweens.push((t) => (t === 1 ? ghost.remove() : show(1 - t)));
  }
  return (t) => tweens.forEach((tween) => tween(t));
}

// Calls `frame` with eased times from 0 to 1. Returns a function that stops it.
export function play(frame) {
  const start = performance.now();
  let request;
  const tick = () => {
    const t = Math.min(1, (performance.now() - start) / GLIDE_MS);
    frame(t * t * (3 - 2 * t));
    if (t < 1) request = requestAnimationFrame(tick);
  };
  tick();
  return () => cancelAnimationFrame(request);
}
