// Saves a file that the server sends, gzipped and in base 64.
export function render({ model }) {
  model.on("msg:custom", async ({ filename, packed }) => {
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    const content = new Blob([await new Response(stream).blob()], { type: "application/octet-stream" });
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: filename });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
  return document.createElement("span");
}
