import { element, follow, icon } from "../widgets/dom.js";
import { saveFile } from "../widgets/save.js";

const YEAR_SECONDS = 365 * 24 * 3600;

export function render({ model }) {
  // Reconnecting to a server that has forgotten this tab makes a blank session. The address knows better.
  const marks = document.documentElement.dataset;
  if (marks.graftwork && marks.graftwork !== model.session) {
    location.reload();
    return element("div");
  }
  marks.graftwork = model.session;
  document.title = "Graftwork";
  document.addEventListener("pointerdown", () => { marks.reachedBy = "pointer"; }, true);
  document.addEventListener("keydown", ({ key }) => { if (key === "Tab") marks.reachedBy = "keyboard"; }, true);
  document.cookie = `${model.cookie}; max-age=${YEAR_SECONDS}; path=/; samesite=lax`;

  const open = (page) => {
    returningTo = null;
    model.send_msg({ page });
  };
  const tabs = model.tabs.map(({ key, title, summary }) => element(
    "button", { role: "tab", title: summary, "data-page": key, onclick: () => open(key) }, title));
  const groups = [...new Set(model.tabs.map(({ group }) => group))].map((name) => element(
    "div", { class: "group", role: "presentation" },
    element("small", { "aria-hidden": "true" }, name),
    element("div", { role: "presentation" }, ...tabs.filter((_, at) => model.tabs[at].group === name))));
  const onKey = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    tabs.at((tabs.indexOf(event.target) + by) % tabs.length).focus();
  };
  const chip = (name) => element("span", { class: "chip clipped", "data-chip": name });
  const chips = { model: chip("model"), data: chip("data") };

  // Back and Forward ask for a page. Until it comes, answers to earlier requests add nothing to the history.
  let returningTo = model.page;
  window.addEventListener("popstate", () => {
    const page = new URLSearchParams(location.search).get("page");
    if (page === model.page && returningTo === null) return;
    returningTo = page;
    model.send_msg({ page });
  });
  follow(model, ["page", "work"], () => {
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", tab.dataset.page === model.page);
      tab.tabIndex = tab.dataset.page === model.page ? 0 : -1;
    }
    // The address names this tab's work and page, so that a reload comes back to both.
    const query = new URLSearchParams({ work: model.work, page: model.page });
    if (returningTo !== null && returningTo !== model.page) return;
    const moved = returningTo === null && new URLSearchParams(location.search).get("page") !== model.page;
    returningTo = null;
    history[moved ? "pushState" : "replaceState"](null, "", `${location.pathname}?${query}`);
  });
  follow(model, ["model_name", "data_name"], () => {
    for (const [name, node] of Object.entries(chips)) {
      node.title = `Current ${name}: ${model[`${name}_name`]}`;
      node.replaceChildren(element("small", {}, name), model[`${name}_name`]);
    }
  });
  model.on("msg:custom", (message) => {
    if (message.sign_out) location.replace(`${location.pathname.replace(/\/$/, "")}/logout`);
    else if (message.share) copyLink(model, message.share);
    else saveFile(message);
  });
  const menu = (name, path) => element(
    "button", { class: "quiet menu", "aria-label": name, title: name, onclick: () => model.send_msg({ menu: name }) }, icon(path));
  return element("div", { class: "header" },
    element("strong", {}, "Graftwork"),
    element("nav", { role: "tablist", "aria-label": "Pages", onkeydown: onKey }, ...groups),
    element("div", { class: "chips" }, chips.model, chips.data),
    element("div", { class: "menus" },
      menu("Style", "M12 2 6.3 9.6a7 7 0 1 0 11.4 0zm0 3.4V19a5 5 0 0 1-4.1-8.2z"),
      menu("Export", "M5 20h14v-2H5zM19 9h-4V3H9v6H5l7 7z"),
      menu("Workspace", "M3 18h18v-2H3zm0-5h18v-2H3zm0-7v2h18V6z")));
}

async function copyLink(model, packed) {
  const link = `${location.origin}${location.pathname}?share=${packed}`;
  try {
    await navigator.clipboard.writeText(link);
    model.send_msg({ copied: true });
  } catch { // Browsers keep the clipboard from pages that are not served over HTTPS.
    prompt("Copy this link:", link);
  }
}
