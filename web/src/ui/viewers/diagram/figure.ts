/** Puts a Mermaid diagram in the place of its source, and draws it again when the theme changes. */

import { messageOf } from "../../../protocol/errors";

/** If the diagram can't be drawn, its source stays, under the reason. */
export function showDiagram(code: HTMLElement, abort: AbortSignal): void {
  const source = code.closest("pre") ?? code;
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const image = Object.assign(new Image(), { className: "diagram", alt: "Diagram" });
  const draw = async (): Promise<void> => {
    const { drawDiagram } = await import("./draw");
    image.src = await drawDiagram(code.textContent, dark.matches, abort);
    await image.decode();
  };
  draw().then(
    () => {
      const figure = document.createElement("figure");
      const button = drawn("button", "");
      const details = document.createElement("details");
      source.replaceWith(figure);
      button.append(image);
      details.append(drawn("summary", "Diagram source"), source);
      figure.append(button, details);
      dark.addEventListener("change", () => void draw().catch(() => {}), { signal: abort });
    },
    (error: unknown) => {
      const note = drawn("p", `This diagram can't be drawn. ${messageOf(error)}`);
      note.className = "not-drawn";
      source.before(note);
    },
  );
}

/** An element that is no part of the document's text, so that a search skips it. */
function drawn(tag: string, textContent: string): HTMLElement {
  const element = Object.assign(document.createElement(tag), { textContent });
  element.dataset.drawn = "";
  return element;
}
