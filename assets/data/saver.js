// Saves a file that the server sends, gzipped and in base 64.

import { element } from "../widgets/dom.js";
import { saveFile } from "../widgets/save.js";

export function render({ model }) {
  model.on("msg:custom", async ({ filename, packed }) => {
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    saveFile({ filename, text: await new Response(stream).blob() });
  });
  return element("span");
}
