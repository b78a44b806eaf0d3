/** A Jupyter notebook, with the outputs that were saved in it. Nothing is run. */

import type { JSX } from "preact";
import { formatCount } from "../../../model/paths/names";
import { decodePercents } from "../../../model/paths/variants";
import { messageOf } from "../../../protocol/errors";
import { DocumentViewer } from "../document/DocumentViewer";
import { markdownToHtml } from "../markdown/parse";
import { sanitise } from "../markdown/sanitise";
import type { TextViewerProps } from "../props";
import { type Fields, fieldsOf, readNotebook, textOf } from "./format";
import { drawOutputs, element, note, pictureUrl, shortened } from "./outputs";
import "./notebook.css";

const MAX_CELLS = 2000;
const MAX_OUTPUTS = 1000;
/** No cell is begun after this long. */
const MAX_SECONDS = 4;

/** Renders the notebook once all of it has arrived. */
export function NotebookViewer(props: TextViewerProps): JSX.Element {
  return <DocumentViewer {...props} render={render} />;
}

function render(text: string): DocumentFragment {
  const fragment = document.createDocumentFragment();
  if (!text.trim()) return fragment;
  const { cells, language } = readNotebook(text);
  const deadline = performance.now() + MAX_SECONDS * 1000;
  for (const [index, cell] of cells.entries()) {
    if (index === MAX_CELLS || performance.now() > deadline) {
      const all = formatCount(cells.length, "cell");
      const words = `Only the first ${index} of ${all} are shown. The source has all.`;
      fragment.append(shortened(note(words)));
      break;
    }
    fragment.append(element("section", "notebook-cell", ...drawCell(cell, language)));
  }
  if (cells.length === 0) fragment.append(note("This notebook has no cells."));
  return fragment;
}

function drawCell(cell: Fields, language: string): Node[] {
  const source = textOf(cell.source);
  try {
    if (cell.cell_type === "markdown") return [drawProse(source, fieldsOf(cell.attachments))];
    if (cell.cell_type !== "code") return [code(source)];
    const outputs = Array.isArray(cell.outputs) ? cell.outputs.map(fieldsOf) : [];
    const drawn = drawOutputs(outputs.slice(0, MAX_OUTPUTS));
    if (outputs.length > MAX_OUTPUTS) {
      drawn.push(shortened(note(`Only ${MAX_OUTPUTS} outputs are shown.`)));
    }
    const input = code(source, language);
    input.dataset.count = textOf(cell.execution_count) || " ";
    return [input, ...drawn];
  } catch (error) {
    return [code(source), note(`This cell can't be rendered. ${messageOf(error)}`)];
  }
}

function drawProse(source: string, attachments: Fields): DocumentFragment {
  const html = markdownToHtml(source).replace(/ src="attachment:([^"]*)"/g, (all, name: string) => {
    const url = pictureUrl(fieldsOf(attachments[decodePercents(name)] ?? attachments[name]));
    return url && !url.includes('"') ? ` src="${url}"` : all;
  });
  return sanitise(html);
}

function code(source: string, language?: string): HTMLElement {
  const text = element("code", "", source);
  if (language) text.dataset.language = language;
  return element("div", "notebook-input", Object.assign(element("pre", "", text), { tabIndex: 0 }));
}
