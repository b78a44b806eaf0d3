/** Counts the long runs of blanks that would push the rest of a command out of sight. */

import type { Content } from "../../protocol/messages";

/** Deeper than code is usually indented, and less than one row of a phone's card. */
const MAX_BLANK_COLUMNS = 32;
const TAB_COLUMNS = 4;

/** The subject of a question as its card shows it. All that isn't blank stays, in its order. */
export function withBlanksCounted(subject: Content): Content {
  const { format, text } = subject;
  // In Markdown, indentation has a meaning, and blank lines between paragraphs take no room.
  if (format === "markdown") return subject;
  // A diff's blank lines have marks and numbers, and its hunks count them.
  return { ...subject, text: countBlanks(format === "diff" ? text : countBlankLines(text)) };
}

function countBlankLines(text: string): string {
  return text.replace(/(^|\n)((?:[ \t]*\r?\n){3,})/g, (_, start: string, run: string) => {
    return `${start}‹${run.split("\n").length - 1} blank lines›\n`;
  });
}

/** The first blank of a run stays, because in a diff it may be the mark of an unchanged line. */
function countBlanks(text: string): string {
  return text.replace(/[ \t]+/g, (run) => {
    const columns = run.replaceAll("\t", " ".repeat(TAB_COLUMNS)).length;
    return columns > MAX_BLANK_COLUMNS ? `${run[0]}‹${run.length - 1} more blanks›` : run;
  });
}
