import { element, follow } from "../widgets/dom.js";
import { repairMaterial } from "./repairs.js";

const QUIET_MS = 150; // A run that is being stepped works in bursts, which should not flicker.
const NOTICE_MS = 7000;

export function render({ model, view }) {
  const hint = element("span", { class: "muted clipped hint" });
  const jobs = element("span", { class: "jobs" });
  const toasts = element("div", { class: "toasts" });
  const [shownJobs, shownToasts] = [new Map(), new Map()];

  follow(model, ["hint"], () => { hint.textContent = model.hint; });

  follow(model, ["activity"], () => {
    for (const { name, title, stage, fraction } of model.activity) {
      if (!shownJobs.has(name)) {
        const cancel = element("button", { class: "quiet", onclick: () => model.send_msg({ cancel: name }) }, "Cancel");
        const job = element("span", { class: "job", hidden: true, "data-job": name },
          element("span", { class: "clipped" }), element("progress", { "aria-label": title }), cancel);
        setTimeout(() => { job.hidden = false; }, QUIET_MS);
        shownJobs.set(name, jobs.appendChild(job));
      }
      const [text, bar] = shownJobs.get(name).children;
      text.textContent = stage ? `${title}: ${stage}` : title;
      if (fraction == null) bar.removeAttribute("value");
      else bar.value = fraction;
    }
    prune(shownJobs, model.activity.map((job) => job.name));
  });

  follow(model, ["messages"], () => {
    for (const { id, kind, text } of model.messages.filter((message) => !shownToasts.has(message.id))) {
      const dismiss = () => model.send_msg({ dismiss: id });
      if (kind === "info") setTimeout(dismiss, NOTICE_MS);
      const [sentence, ...excerpt] = text.split("\n");
      shownToasts.set(id, toasts.appendChild(element(
        "div", { class: `toast toast-${kind}`, role: kind === "error" ? "alert" : "status" },
        element("div", {}, sentence, excerpt.length > 0 && element("pre", {}, excerpt.join("\n"))),
        element("button", { class: "quiet", "aria-label": "Dismiss", onclick: dismiss }, "✕"))));
    }
    prune(shownToasts, model.messages.map((message) => message.id));
  });
  if (view.model.document) repairMaterial(view.model.document);
  // Bokeh says this once, perhaps before this bar is drawn. After a reconnection, its own `is_idle` stays false.
  const noteLoaded = () => { document.documentElement.dataset.loaded = "true"; };
  if (view.model.document?.is_idle) noteLoaded();
  else view.model.document?.idle.connect(noteLoaded);
  const offline = element("div", { class: "toast toast-error", role: "alert" });
  view.model.document?.on_event("connection_lost", (_, { timeout }) => {
    const again = element("button", { onclick: () => location.reload() }, "Reload");
    offline.replaceChildren(...(timeout == null
      ? [element("div", {}, "The server cannot be reached. Your work up to then is saved."), again]
      : [element("div", {}, "The connection is lost. Trying again…")]));
    toasts.append(offline);
  });
  return element("div", { class: "bar" }, hint, jobs, toasts);
}

function prune(shown, current) {
  for (const [key, node] of shown) {
    if (!current.includes(key)) {
      node.remove();
      shown.delete(key);
    }
  }
}
