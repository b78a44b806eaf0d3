/**
 * Reads what earlier lines say about a line: which directory its names are in, as under `ls src`,
 * or which file its line number belongs to, as in grouped search results.
 */

import { type Position, toPosition } from "./position";
import type { LogicalLine } from "./rows";

/** What the lines above say about one line. */
export interface LineContext {
  /** Where this line's relative names may be, the likeliest first. */
  directories: string[];
  /** The absolute directories that a build is at work in, the latest first. */
  entered: string[];
  /** The line gives a line number, at `from..to`, in a file that is named further up. */
  location?: { name: string; position: Position; from: number; to: number };
}

const TREE_BRANCH = /^([│| ]*)[├└|`][─-]{1,2} (?:\[[^\]]*\] +)?(.+?)\/?(?: {2}.*| -> .*| #.*)?$/;
const NUMBERED = /^(\s*)(\d+)(?::(\d+)(?=[: ])|[:-])/;
const HUNK = /^(@@ -\S+ )\+(\d+)(?:,\d+)?/;
const MAX_ENTERED = 16;
const PROMPT = /(?:^|\S)\s?[$#%❯➜] /;
const LISTING = /(?:^|[$#%>❯➜)✗] +)(?:ls|ll|la|eza)(?: +-\S+)* +([^\s|-][^\s|]*)\s*(?:$|\|)/;

/** The context of each line, in order. */
export function readContexts(lines: readonly LogicalLine[]): LineContext[] {
  const tree = treeReader();
  const directory = directoryReader();
  const location = locationReader();
  const build = buildReader();
  return lines.map(({ mapped: { text } }) => {
    const entered = build(text);
    const isAbsolute = entered[0]?.startsWith("/");
    return {
      directories: [...tree(text), ...directory(text), ...(isAbsolute ? [] : entered.slice(0, 1))],
      entered: isAbsolute ? entered : [],
      location: location(text),
    };
  });
}

/** In a drawn tree, a name's directory is made of the branches above it. */
function treeReader(): (text: string) => string[] {
  let root = "";
  let branches: { depth: number; name: string }[] = [];
  return (text) => {
    const [, indent, name] = TREE_BRANCH.exec(text) ?? [];
    if (indent === undefined || !name) {
      if (!/^[│| ]+$/.test(text)) [root, branches] = [text.trim().replace(/\/$/, ""), []];
      return [];
    }
    branches = branches.filter(({ depth }) => depth < indent.length);
    const parents = branches.map((branch) => branch.name);
    branches.push({ depth: indent.length, name });
    // The root that is drawn may be the working directory's own name.
    const rooted = /^\S+$/.test(root) && root !== "." ? [[root, ...parents]] : [];
    return [...rooted, parents].filter((path) => path.length > 0).map((path) => path.join("/"));
  };
}

/** Listings name a directory once, and then files within it. */
function directoryReader(): (text: string) => string[] {
  let listed: string | undefined;
  return (text) => {
    const named = LISTING.exec(text)?.[1] ?? /^([^\s:]+):\s*$/.exec(text)?.[1];
    if (named || PROMPT.test(text) || !text.trim()) {
      listed = named?.replace(/\/$/, "");
      if (named) return [];
    }
    return listed ? [listed] : [];
  };
}

/** A parallel build is in several directories at once. One that waits for a deeper one isn't. */
function buildReader(): (text: string) => string[] {
  let entered: string[] = [];
  return (text) => {
    // A compiler's quote of the source can look like a prompt.
    if (PROMPT.test(text) && !/^\s*\d* \|/.test(text)) entered = [];
    const [, verb, path] = /: (Entering|Leaving) directory [`'‘](.+)['’]/.exec(text) ?? [];
    if (verb === "Leaving")
      entered = entered.filter((_, at, all) => at !== all.indexOf(path ?? ""));
    else if (path) entered = [path, ...entered].slice(0, MAX_ENTERED);
    return entered.filter((outer) => !entered.some((inner) => inner.startsWith(`${outer}/`)));
  };
}

/** Searches, linters and diffs name a file once, and then lines within it. */
function locationReader(): (text: string) => LineContext["location"] {
  let heading = "";
  let patched = "";
  return (text) => {
    patched = /^\+\+\+ (?:b\/)?([^\t]+)/.exec(text)?.[1] ?? patched;
    const hunk = HUNK.exec(text);
    const [whole, lead = "", ...numbers] = hunk ?? NUMBERED.exec(text) ?? [];
    if (whole === undefined) {
      if (text.trim() !== "--") heading = text;
      return undefined;
    }
    const name = (hunk ? patched : heading).trim();
    const position = toPosition(["", ...numbers]);
    return name && position ? { name, position, from: lead.length, to: whole.length } : undefined;
  };
}
