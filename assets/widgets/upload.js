import { element, icon } from "./dom.js";

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

// A dropped folder is opened into its files, each named by its path.
async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const child of batch) found.push(...(await filesUnder(child)));
  }
  return found;
}

export function render({ model }) {
  const send = async (gather) => {
    button.disabled = true;
    try {
      const files = (await gather()).slice(0, model.multiple ? undefined : 1);
      const size = files.reduce((total, [, file]) => total + file.size, 0);
      if (size > model.max_bytes) model.send_msg({ too_large: true });
      else if (files.length) {
        model.send_msg({ files: await Promise.all(files.map(async ([name, file]) => [name, file.size ? await encoded(file) : ""])) });
      }
    } catch (error) {
      model.send_msg({ unreadable: error.message });
    } finally {
      button.disabled = false;
      input.value = "";
    }
  };
  const named = (files) => [...files].map((file) => [file.name, file]);
  const input = element("input", {
    type: "file", hidden: true, multiple: model.multiple, accept: model.accept || null,
    onchange: () => send(async () => named(input.files)),
  });
  const button = element("button", {
    class: model.drop_zone ? "accented zone" : "accented", title: model.description || null,
    onclick: () => input.click(),
    ondragover: (event) => { event.preventDefault(); button.classList.add("over"); },
    ondragleave: () => button.classList.remove("over"),
    ondrop: (event) => {
      event.preventDefault();
      button.classList.remove("over");
      const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
      const plain = named(event.dataTransfer.files);
      send(async () => (entries.length ? (await Promise.all(entries.map(filesUnder))).flat() : plain));
    },
  }, icon("M5 20h14v-2H5zm0-10h4v6h6v-6h4l-7-7z"), model.label);
  return element("div", { class: "filled" }, button, input);
}
