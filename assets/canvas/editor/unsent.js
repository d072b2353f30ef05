// @ts-check
// Typing that Python has not yet answered. It waits in the tab's storage, so it outlasts a lost connection or a reload.

/** @typedef {{text: string, caret: number}} Typing */
/** @typedef {{parent: View | null, model: {css_classes?: string[]}}} View */

// A page that meets a restarted server reloads. The blank session that it leaves must not take the typing.
let leaving = false;
addEventListener("beforeunload", () => {
  leaving = true;
});

/**
 * A lesson has a text box of its own, so a box is known by the pages that hold it.
 * @param {View | null} view
 * @returns {string[]}
 */
function pagesAround(view) {
  if (!view) return [];
  const own = (view.model.css_classes ?? []).filter((name) => name.startsWith("gw-page-"));
  return [...pagesAround(view.parent), ...own];
}

/** @param {View} view */
export function unsentText(view) {
  const key = `graftwork.unsent.${pagesAround(view).join(".")}`;
  // A notebook has no work in its address, and keeps nothing.
  const work = () => new URLSearchParams(location.search).get("work");
  /** @type {Typing & {work: string} | null} */
  const stored = work() ? JSON.parse(sessionStorage.getItem(key) ?? "null") : null;
  return {
    earlier: stored?.work === work() ? stored : null,
    /** @param {Typing} typing */
    keep(typing) {
      try {
        if (work()) sessionStorage.setItem(key, JSON.stringify({ ...typing, work: work() }));
      } catch {
        sessionStorage.removeItem(key); // It is too long for the storage, and an older text must not come back.
      }
    },
    forget() {
      if (work() && !leaving) sessionStorage.removeItem(key);
    },
  };
}
