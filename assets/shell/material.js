// Two faults of the Material widgets, mended for the whole page.
const CATCH_UP_MS = 500;

export function mendMaterial(doc) {
  doc.on_change(repeatChange);
  document.addEventListener("beforeinput", resumeEditing, true);
}

// A widget misses a change that arrives between its first drawing and its start of listening.
// Announcing each of the server's changes again, a little later, is harmless to those that heard it.
function repeatChange({ kind, model, attr, sync }) {
  if (kind !== "ModelChanged" || sync || !("sx" in model.properties)) return;
  setTimeout(() => model.properties[attr].change.emit(), CATCH_UP_MS);
}

// After Enter, a number field believes that it has lost the focus, and would ignore what is typed next.
function resumeEditing(event) {
  const [field] = event.composedPath();
  if (field.matches?.(".MuiInputBase-input")) field.dispatchEvent(new FocusEvent("focusin", { bubbles: true }));
}
