// @ts-check
// A fault of the Material widgets, repaired for the whole page.
const CATCH_UP_MS = 500;

/** @typedef {{properties: Record<string, {change: {emit(): void}}>}} Changed */
/** @typedef {{kind: string, model: Changed, attr: string, sync: boolean}} Change */

/** @param {{on_change(callback: (change: Change) => void): void}} doc */
export function repairMaterial(doc) {
  doc.on_change(repeatChange);
}

// A widget misses a change that arrives between its first drawing and its start of listening.
// Announcing each of the server's changes again, a little later, is harmless to those that heard it.
/** @param {Change} change */
function repeatChange({ kind, model, attr, sync }) {
  if (kind !== "ModelChanged" || sync || !("sx" in model.properties)) return;
  setTimeout(() => model.properties[attr].change.emit(), CATCH_UP_MS);
}
