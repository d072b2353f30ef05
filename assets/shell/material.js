// A fault of the Material widgets, mended for the whole page.
const CATCH_UP_MS = 500;

export function mendMaterial(doc) {
  doc.on_change(repeatChange);
}

// A widget misses a change that arrives between its first drawing and its start of listening.
// Announcing each of the server's changes again, a little later, is harmless to those that heard it.
function repeatChange({ kind, model, attr, sync }) {
  if (kind !== "ModelChanged" || sync || !("sx" in model.properties)) return;
  setTimeout(() => model.properties[attr].change.emit(), CATCH_UP_MS);
}
