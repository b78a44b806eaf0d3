/** Colours the code in rendered Markdown. It needs the editor's code, so it is fetched on demand. */

import { highlightCode } from "@lezer/highlight";
import { HIGHLIGHTERS } from "../code/editor";
import { languageNamed, loadLanguage } from "../code/languages";

const LONGEST_HIGHLIGHTED = 50_000;

/** Colours a fenced block of code, if its language is known. */
export async function highlightBlock(code: HTMLElement): Promise<void> {
  const source = code.textContent;
  if (source.length > LONGEST_HIGHLIGHTED) return;
  const grammar = (await loadLanguage(languageNamed(code.dataset.language ?? "")))?.language;
  if (!grammar) return;
  const tokens = document.createDocumentFragment();
  highlightCode(
    source,
    grammar.parser.parse(source),
    HIGHLIGHTERS,
    (textContent, className) =>
      tokens.append(Object.assign(document.createElement("span"), { textContent, className })),
    () => tokens.append("\n"),
  );
  code.replaceChildren(tokens);
}
