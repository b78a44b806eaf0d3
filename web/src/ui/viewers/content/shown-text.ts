/** The text that the content view shows, for searching what isn't on the page. */

import type { Content } from "../../../protocol/generated/wire";
import { parseFileDiffs } from "../diff/files";
import { reveal, revealInProse } from "./invisible";
import { modelMarkdownToHtml, revealIn } from "./model-markdown";

/** Without Markdown's marks or a diff's signs, so that a phrase is found as it reads. */
export function shownText({ format, text }: Content): string {
  if (format === "markdown") return textOfMarkdown(text);
  const files = format === "diff" && parseFileDiffs(reveal(text));
  if (!files) return format === "command" || format === "diff" ? reveal(text) : revealInProse(text);
  return files
    .flatMap(({ oldPath, newPath, rows }) => [
      ...new Set([oldPath, newPath]),
      ...rows.map((row) => row.text),
    ])
    .join("\n");
}

function textOfMarkdown(source: string): string {
  // What is parsed into a template neither runs nor loads.
  const template = document.createElement("template");
  try {
    template.innerHTML = modelMarkdownToHtml(source);
  } catch {
    return reveal(source);
  }
  revealIn(template.content);
  return template.content.textContent;
}
