/** What earlier lines say about a line: the directory of its names, or the file of its number. */

import { type Position, toPosition } from "./position";
import type { Line } from "./rows";

export interface Heading {
  /** Where this line's relative names may be, the likeliest first. */
  directories: string[];
  /** The line quotes a place in a file that is named further up. */
  place?: { name: string; position: Position; from: number; to: number };
}

const TREE_BRANCH = /^([│| ]*)[├└|`][─-]{1,2} (?:\[[^\]]*\] +)?(.+?)\/?(?: {2}.*| -> .*| #.*)?$/;
const NUMBERED = /^(\s*)(\d+)(?::(\d+)(?=[: ])|[:-])/;
const HUNK = /^(@@ -\S+ )\+(\d+)(?:,\d+)?/;
const PROMPT = /(?:^|\S)\s?[$#%❯➜] /;
const LISTING = /(?:^|[$#%>❯➜)✗] +)(?:ls|ll|la|eza)(?: +-\S+)* +([^\s-]\S*)\s*$/;

export function readHeadings(lines: readonly Line[]): Heading[] {
  const tree = treeReader();
  const directory = directoryReader();
  const place = placeReader();
  return lines.map(({ excerpt: { text } }) => ({
    directories: [...tree(text), ...directory(text)],
    place: place(text),
  }));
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

/** Listings and builds name a directory once, and then files within it. */
function directoryReader(): (text: string) => string[] {
  let listed: string | undefined;
  const entered: string[] = [];
  return (text) => {
    const named = LISTING.exec(text)?.[1] ?? /^([^\s:]+):\s*$/.exec(text)?.[1];
    if (named || PROMPT.test(text) || !text.trim()) {
      listed = named?.replace(/\/$/, "");
      if (PROMPT.test(text)) entered.length = 0;
      if (named) return [];
    }
    const [, verb, path] = /: (Entering|Leaving) directory [`'‘](.+)['’]/.exec(text) ?? [];
    if (verb === "Leaving") entered.pop();
    else if (path) entered.push(path);
    return [...(listed ? [listed] : []), ...entered.slice(-1)];
  };
}

/** Searches, linters and diffs name a file once, and then lines within it. */
function placeReader(): (text: string) => Heading["place"] {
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
