import { element, follow, icon } from "./dom.js";

const ICONS = {
  reset: "M6 6h2v12H6zm3.5 6 8.5 6V6z",
  back: "M15.4 7.4 14 6l-6 6 6 6 1.4-1.4L10.8 12z",
  step: "M8.6 16.6 10 18l6-6-6-6-1.4 1.4 4.6 4.6z",
  run: "M8 5v14l11-7z",
  pause: "M6 5h4v14H6zm8 0h4v14h-4z",
};

export function render({ model }) {
  const send = (action, position = null) => model.send_msg({ action, position });
  const button = (action, text) => element("button", { onclick: () => send(action) }, icon(ICONS[action]), text);
  const [reset, back, step] = [button("reset", "Reset"), button("back", "Back"), button("step", "Step")];
  const run = element("button", { class: "primary run", onclick: () => send(model.running ? "pause" : "run") });
  const status = element("span", { class: "status clipped", role: "status" });

  // While the slider is held it leads, and at most one seek is on its way to the server.
  let held = false, sent = 0, timer = null;
  const seek = () => {
    clearTimeout(timer);
    timer = setTimeout(() => { sent = Date.now(); send("seek", Number(slider.value)); }, Math.max(0, sent + 80 - Date.now()));
  };
  const slider = element("input", {
    type: "range", min: 0, "aria-label": "Position in the steps", oninput: seek,
    onpointerdown: () => { held = true; }, onpointerup: () => { held = false; }, onblur: () => { held = false; },
  });

  let showsPause = null;
  follow(model, ["count", "position", "running", "can_step", "can_run", "status", "run_label"], () => {
    reset.disabled = model.count === 0;
    back.disabled = model.position === 0;
    step.disabled = !model.can_step;
    run.disabled = !model.can_run;
    if (showsPause !== model.running) {
      showsPause = model.running;
      run.replaceChildren(icon(showsPause ? ICONS.pause : ICONS.run), showsPause ? "Pause" : model.run_label);
    }
    slider.max = Math.max(0, model.count - 1);
    slider.disabled = model.count < 2;
    if (!held) slider.value = model.position;
    status.textContent = status.title = model.status;
  });

  const root = element("div", { class: "transport" }, reset, back, step, run, slider, status);
  model.on("remove", listenToKeys(root, { ArrowLeft: back, PageUp: back, ArrowRight: step, PageDown: step }));
  return root;
}

// The keys press their buttons from anywhere on the page, as a presenter's remote expects, unless something else
// uses them. A gallery or a tab keeps them only when it was reached by keyboard. Returns a function that stops it.
function listenToKeys(root, buttons) {
  const press = (event) => {
    const path = event.composedPath();
    const inNotebook = !document.documentElement.dataset.graftwork;
    const taken = event.defaultPrevented || path[0].matches?.("input, textarea, select, [role=combobox], [role=menuitem]");
    if (!(event.key in buttons) || taken || event.altKey || event.ctrlKey || event.metaKey) return;
    if (!root.isConnected || root.offsetParent === null || (inNotebook && !path.includes(root))) return;
    event.preventDefault();
    event.stopPropagation();
    buttons[event.key].click();
  };
  const pressFirst = (event) => {
    const roving = event.composedPath()[0].closest?.("[role=listbox], [role=tab]");
    if (roving && document.documentElement.dataset.reachedBy === "pointer") press(event);
  };
  const listening = new AbortController();
  const { signal } = listening;
  document.addEventListener("keydown", pressFirst, { capture: true, signal });
  document.addEventListener("keydown", press, { signal });
  return () => listening.abort();
}
