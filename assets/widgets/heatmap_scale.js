// The heatmap's colours and numbers. Low values fade into the paper, so one scale suits both themes.

import { element } from "./dom.js";

const [BLUE, ORANGE] = [[24, 116, 200], [214, 96, 0]];

// Red, green, blue, and an opacity from 0 to 1.
export function shadeOf(value, { kind, range: [low, high] }) {
  if (Number.isNaN(value)) return [0, 0, 0, 0];
  const share = Math.max(0, Math.min(1, high > low ? (value - low) / (high - low) : Number(value > 0)));
  if (kind !== "difference") return [...BLUE, share ** 0.75];
  return [...(value < 0 ? ORANGE : BLUE), value ? Math.abs(2 * share - 1) ** 0.75 : 0];
}

function cssShade(value, sheet) {
  return `rgba(${shadeOf(value, sheet).join(",")})`;
}

export function unpack(text) {
  return new Float64Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
}

function typeset(text) {
  const raised = (power) => [...String(Number(power))].map((sign) => "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"["-0123456789".indexOf(sign)]).join("");
  return text.replace(/e(.*)/, (_, power) => ` × 10${raised(power)}`).replace("-", "−").replace("Infinity", "∞");
}

export function fullText(value, kind) {
  if (Number.isNaN(value)) return "none";
  if (kind === "count") return value.toLocaleString("en");
  const tiny = value !== 0 && Math.abs(value) < 1e-4;
  return typeset(tiny ? value.toExponential(1) : String(Number(value.toPrecision(4))));
}

// What a cell has room for. A chance too small for two decimals is a dot, and only a true zero is blank.
export function shortText(value, kind) {
  if (Number.isNaN(value) || (value === 0 && (kind === "count" || kind === "probability"))) return "";
  if (kind === "count") return String(value);
  if (kind === "probability") return value < 0.005 ? "·" : value.toFixed(2);
  const size = Math.abs(value);
  return typeset(size >= 1e5 ? value.toExponential(0) : value.toFixed(size >= 100 ? 0 : size >= 10 ? 1 : 2));
}

export function paintCells(canvas, shades, sheet) {
  [canvas.width, canvas.height] = [sheet.columns.labels.length, sheet.rows.labels.length];
  const image = new ImageData(canvas.width, canvas.height);
  shades.forEach((value, place) => {
    const [red, green, blue, opacity] = shadeOf(value, sheet);
    image.data.set([red, green, blue, 255 * opacity], 4 * place);
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

export function legendOf(sheet) {
  const [low, high] = sheet.range;
  const stops = Array.from({ length: 11 }, (_, step) => cssShade(low + ((high - low) * step) / 10, sheet));
  const bar = element("i", { style: `background: linear-gradient(to right, ${stops.join(",")})` });
  const name = element("span", { class: "name" }, sheet.name);
  return sheet.shades ? [name] : [name, fullText(low, sheet.kind), bar, fullText(high, sheet.kind)];
}
