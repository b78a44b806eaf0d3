/** How comments on lines are written into a message, and how that is kept from running in a shell. */

import { printable } from "../paths/names";

/** The lines that a comment is about. */
export interface CommentedLines {
  /** The file's absolute path. */
  path: string;
  /** The numbers of the first and the last line, from 1. */
  from: number;
  to: number;
  /** The change removed these lines, so the numbers are those of the old file. */
  removed?: boolean;
  /** The text of the lines. */
  quote: string[];
}

/** Enough to find the place. The agent can read the rest in the file. */
const QUOTED_LINES = 12;
const QUOTED_CHARACTERS = 200;
/** A comment as `formatReview` writes it: a place, and then a quoted line. */
const COMMENT = /:\d+(?:-\d+)?(?: \(removed\))?\n>/;
/** Does nothing in a shell. A program that waits for a line takes this one, and not the `cat`. */
const SPARE_LINE = ": A review follows.";
const HERE_DOCUMENT = /^: A review follows\.\ncat <<'(REVIEW_*)'\n([^]*)\n\1\s*$/;

/** Shortens a long quote and its long lines, and makes control characters visible. */
export function cutQuote(lines: string[]): string[] {
  const shown = (line: string): string => {
    const characters = [...line.slice(0, 2 * QUOTED_CHARACTERS + 2).replace(/\r$/, "")];
    const rest = characters.length > QUOTED_CHARACTERS ? "…" : "";
    const start = characters.slice(0, QUOTED_CHARACTERS).join("");
    return start.split("\t").map(printable).join("\t") + rest;
  };
  if (lines.length <= QUOTED_LINES) return lines.map(shown);
  const [head, tail] = [lines.slice(0, QUOTED_LINES - 4), lines.slice(-3)];
  const gap = `… ${lines.length - head.length - tail.length} more lines`;
  return [...head.map(shown), gap, ...tail.map(shown)];
}

/** As in `src/a.rs:3-5`. The path is relative if the file is under `directory`. */
export function placeOf({ path, from, to, removed }: CommentedLines, directory?: string): string {
  const prefix = directory && `${directory.replace(/\/$/, "")}/`;
  const name = prefix && path.startsWith(prefix) ? path.slice(prefix.length) : path;
  const range = from === to ? from : `${from}-${to}`;
  return `${printable(name)}:${range}${removed ? " (removed)" : ""}`;
}

/** The text for the message box, with paths as seen from `directory`. */
export function formatReview(
  comments: (CommentedLines & { text: string })[],
  directory?: string,
): string {
  const paragraphs = comments.map((comment) => {
    const quote = comment.quote.map((line) => `> ${line}`.trimEnd());
    return [placeOf(comment, directory), ...quote, comment.text.trim()].join("\n");
  });
  // A message that began with an absolute path would be one of an agent's own commands.
  return ["Review comments:", ...paragraphs].join("\n\n");
}

/**
 * `text` in a form of which a shell runs nothing, if it has comments on lines. As it is, a shell
 * would take each `>` for a redirection, and run the rest of the file's line.
 *
 * The form is a here-document with a quoted delimiter. Fish, which has none, rejects all of it.
 */
export function quotedForShell(text: string): string {
  const [, delimiter, inner] = HERE_DOCUMENT.exec(text) ?? [];
  if (!COMMENT.test(text) || (delimiter && !inner?.includes(delimiter))) return text;
  let end = "REVIEW";
  while (text.includes(end)) end += "_";
  return `${SPARE_LINE}\ncat <<'${end}'\n${text.trim()}\n${end}`;
}
