const YEAR_SECONDS = 365 * 24 * 3600;

export function render({ model }) {
  document.documentElement.dataset.graftwork = "app";
  document.cookie = `${model.cookie}; max-age=${YEAR_SECONDS}; path=/; samesite=lax`;

  const tabs = model.tabs.map(({ key, title, summary, starts_group }) => element(
    "button",
    { role: "tab", class: starts_group && "starts-group", title: summary, "data-page": key, onclick: () => model.send_msg({ page: key }) },
    title));
  const onKey = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    tabs.at((tabs.indexOf(event.target) + by) % tabs.length).focus();
  };
  const chip = (name) => element("span", { class: "chip clipped", "data-chip": name });
  const chips = { model: chip("model"), data: chip("data") };

  follow(model, ["page", "work"], () => {
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", tab.dataset.page === model.page);
      tab.tabIndex = tab.dataset.page === model.page ? 0 : -1;
    }
    // The address names this tab's work and page, so that a reload comes back to both.
    const query = new URLSearchParams({ work: model.work, page: model.page });
    history.replaceState(null, "", `${location.pathname}?${query}`);
  });
  follow(model, ["model_name", "data_name"], () => {
    for (const [name, node] of Object.entries(chips)) {
      node.title = `Current ${name}: ${model[`${name}_name`]}`;
      node.replaceChildren(element("small", {}, name), model[`${name}_name`]);
    }
  });
  return element("div", { class: "header" },
    element("strong", {}, "Graftwork"),
    element("nav", { role: "tablist", "aria-label": "Pages", onkeydown: onKey }, ...tabs),
    element("div", { class: "chips" }, chips.model, chips.data));
}
