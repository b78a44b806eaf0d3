/** Splits a unified diff of several files. People approve what it shows, so it drops no line. */

import { type DiffRow, parseDiff } from "./parse";

/** The changes to one file. */
export interface FileDiff {
  /** Absent for a file that is created. */
  oldPath?: string;
  /** Absent for a file that is deleted. */
  newPath?: string;
  rows: DiffRow[];
}

const HUNK = /^@@ (?:-\d+(?:,(\d+))? \+\d+(?:,\d+)? )?@@/;
/** These only repeat the names that follow them. */
const GIT_HEADER = /^(?:diff --git |index [\da-f]+\.\.|(?:new|deleted) file mode 100644$)/;

/** The files of `diff`, or nothing if it has a line that rows could not show. */
export function parseFileDiffs(diff: string): FileDiff[] | undefined {
  const lines = diff.replace(/\n$/, "").split("\n");
  const files: { oldPath?: string; newPath?: string; body: string[] }[] = [];
  /** While a hunk is owed lines of the old file, `--- x` is the removal of `-- x`. */
  let owed = 0;
  for (let at = 0; at < lines.length; at++) {
    const [line = "", second = "", third = "@@"] = lines.slice(at, at + 3);
    const body = files.at(-1)?.body;
    const hunk = HUNK.exec(line);
    if (
      owed <= 0 &&
      line.startsWith("--- ") &&
      second.startsWith("+++ ") &&
      /^(?:@@|--- |diff )/.test(third)
    ) {
      files.push({ ...pathsOf(line.slice(4), second.slice(4)), body: [] });
      at++;
    } else if (hunk && body) {
      owed = line.startsWith("@@ @@") ? 0 : Number(hunk[1] ?? 1);
      body.push(line);
    } else if (body?.length && /^(?:[-+ ]|$|\\ No newline at end of file$)/.test(line)) {
      if (!/^[+\\]/.test(line)) owed--;
      body.push(line);
    } else if (!GIT_HEADER.test(line)) {
      return undefined;
    }
  }
  if (files.length === 0) return undefined;
  return files.map(({ body, ...paths }) => ({ ...paths, rows: parseDiff(`${body.join("\n")}\n`) }));
}

function pathsOf(before: string, after: string): Omit<FileDiff, "rows"> {
  const [oldPath, newPath] = [before, after].map((path) =>
    path === "/dev/null" ? undefined : path,
  );
  const fromGit = (oldPath ?? "a/").startsWith("a/") && (newPath ?? "b/").startsWith("b/");
  return fromGit
    ? { oldPath: oldPath?.slice(2), newPath: newPath?.slice(2) }
    : { oldPath, newPath };
}
