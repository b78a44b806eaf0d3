/** Reads the JSON of a Jupyter notebook, in nbformat 4. */

import { JsonFault, tryJson } from "../json/parse";

/** Any JSON object. No field of a notebook is trusted to have the type that it should. */
export type Fields = Record<string, unknown>;

/** The cells, and the language of their code. Throws a sentence if this is no notebook. */
export function readNotebook(text: string): { cells: Fields[]; language: string } {
  const { cells, metadata, nbformat } = fieldsOf(parse(text));
  if (typeof nbformat === "number" && nbformat < 4) {
    throw new Error(`This notebook has format ${nbformat}, and only format 4 is rendered.`);
  }
  if (!Array.isArray(cells)) throw new Error("This is not a notebook: it has no list of cells.");
  const { language_info, kernelspec } = fieldsOf(metadata);
  const language = textOf(fieldsOf(language_info).name ?? fieldsOf(kernelspec).language);
  return { cells: cells.map(fieldsOf), language: language || "python" };
}

/** An object's fields. Anything else has none. */
export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value ? (value as Fields) : {};
}

/** A notebook stores text as one string, or as a list of lines. Any other value is shown as JSON. */
export function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  if (Array.isArray(value) && value.every((line) => typeof line === "string")) {
    return value.join("");
  }
  return value === undefined || value === null ? "" : JSON.stringify(value, null, 1);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Browsers don't all say where the fault is.
    const fault = tryJson(text);
    if (!(fault instanceof JsonFault)) throw new Error("This notebook is not strict JSON.");
    const line = text.slice(0, fault.offset).split("\n").length;
    throw new Error(`This notebook is damaged: ${fault.message}, at line ${line}.`);
  }
}
