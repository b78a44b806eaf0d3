/** Finds the `@name` that is being typed in a message, and completes it as an agent expects. */

import { joinPath } from "../../model/paths/names";
import { utf8 } from "../../protocol/bytes";
import * as limits from "../../protocol/generated/limits";

/** An `@` and the name after it. */
export interface Mention {
  /** The offset of the `@`. */
  start: number;
  /** The offset after the name, which may go on past the cursor. */
  end: number;
  /** What to search for: the name up to the cursor. */
  query: string;
}

/** An `@` inside a word, as in an address, is no mention. An open quote lets a name have spaces. */
const BEFORE_CURSOR = /(?<=^|[\s([])@(?:"([^"\n]*)|((?:\\ |[^\s"])*))$/;
const REST_IN_QUOTES = /^[^"\n@]*"/;
/** Punctuation at the end of a word belongs to the sentence. */
const REST_OF_WORD = /^(?:(?:\\ |\S)*[^\s.,;:!?)\]])?/;

/** The mention that the cursor is in or just after, if there is one. */
export function mentionAt(text: string, cursor: number): Mention | undefined {
  const from = Math.max(0, cursor - limits.FIND_QUERY);
  const match = BEFORE_CURSOR.exec(text.slice(Math.max(0, from - 1), cursor));
  if (!match || cursor - match[0].length < from) return undefined;
  const [whole, quoted, bare = ""] = match;
  // The search takes a pattern for the whole project, in which a leading `../` matches nothing.
  const query = (quoted ?? bare.replaceAll("\\ ", " ")).replace(/^(\.\.?\/)+/, "");
  if (utf8(query).length > limits.FIND_QUERY) return undefined;
  const after = text.slice(cursor);
  const rest =
    (quoted === undefined ? null : REST_IN_QUOTES.exec(after)) ?? REST_OF_WORD.exec(after);
  return { start: cursor - whole.length, end: cursor + (rest?.[0].length ?? 0), query };
}

/** Puts `path` in the mention's place. The cursor goes after a space, which ends the mention. */
export function complete(
  text: string,
  { start, end }: Mention,
  path: string,
  agentName: string,
): { text: string; cursor: number } {
  const before = `${text.slice(0, start)}@${quote(path, agentName)} `;
  return { text: before + text.slice(end).replace(/^ /, ""), cursor: before.length };
}

/** The way from the directory `cwd` to `path`, which is relative to `root`. */
export function relativeTo(cwd: string, root: string, path: string): string {
  if (!cwd.startsWith("/")) return joinPath(root, path);
  const partsOf = (absolute: string): string[] => absolute.split("/").filter(Boolean);
  const [from, to] = [partsOf(cwd), partsOf(joinPath(root, path))];
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  return [...from.slice(shared).fill(".."), ...to.slice(shared)].join("/");
}

/** Gemini CLI reads backslashes. Claude Code reads quotes, and Codex leaves the name to the model. */
function quote(path: string, agentName: string): string {
  if (agentName.startsWith("Gemini")) return path.replace(/[\s\\"'()[\]{},;!?]/g, "\\$&");
  return /\s/.test(path) ? `"${path}"` : path;
}
