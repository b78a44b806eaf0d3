/** Turns git's unified diff of one file into rows to draw. */

/** A line of the diff, or a note about it such as the start of a hunk. */
export interface DiffRow {
  kind: "context" | "added" | "removed" | "note";
  text: string;
  /** In the new file, or in the old one for a removed row. Absent if the hunk has no place. */
  line?: number;
  /** The part that differs from the row that this one replaces, or is replaced by. */
  changed?: [from: number, to: number];
  /** How the line ends, if that is a part of the change. */
  ending?: "LF" | "CRLF";
}

/** A hunk whose place in its file isn't known has no numbers. */
const HUNK = /^@@ (?:-(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? )?@@ ?(.*)/;
const SHOWN_HEADERS = /^(?:Binary files|(?:old|new) mode|rename (?:from|to)) /;
const NO_NEWLINE = "No newline at the end of the file";
const KINDS: Record<string, DiffRow["kind"]> = { " ": "context", "+": "added", "-": "removed" };

/** Header lines are left out, unless they tell of a rename, a mode or a binary file. */
export function parseDiff(diff: string): DiffRow[] {
  const rows: DiffRow[] = [];
  const withCrlf = new Set<DiffRow>();
  let next: { old: number; new: number } | undefined;
  for (const raw of diff.replace(/\n$/, "").split("\n")) {
    const hunk = HUNK.exec(raw);
    const kind = KINDS[raw.charAt(0) || " "];
    if (hunk) {
      next = { old: Number(hunk[1]), new: Number(hunk[2]) };
      if (hunk[2] ? next.new > 1 : rows.length > 0)
        rows.push({ kind: "note", text: `⋯ ${hunk[3]}`.trim() });
    } else if (next && kind) {
      const text = raw.slice(1).replace(/\r$/, "").replaceAll("\r", "␍");
      const line = kind === "removed" ? next.old : next.new;
      const row = { kind, text, line: Number.isNaN(line) ? undefined : line };
      rows.push(row);
      if (raw.endsWith("\r")) withCrlf.add(row);
      if (kind !== "added") next.old++;
      if (kind !== "removed") next.new++;
    } else if (raw.startsWith("\\")) {
      rows.push({ kind: "note", text: NO_NEWLINE });
    } else {
      next = undefined;
      const text = raw.startsWith("Binary") ? "This is a binary file." : raw;
      if (SHOWN_HEADERS.test(raw)) rows.push({ kind: "note", text });
    }
  }
  markChanges(rows, withCrlf);
  return rows;
}

/** Where some rows are replaced by as many, each is compared with its counterpart. */
function markChanges(all: DiffRow[], withCrlf: Set<DiffRow>): void {
  const rows = all.filter(({ kind, text }) => kind !== "note" || text !== NO_NEWLINE);
  const unended = new Set(
    all.filter((_, at) => all[at + 1]?.kind === "note" && all[at + 1]?.text === NO_NEWLINE),
  );
  const markEndings = (related: DiffRow[]): void => {
    const ended = related.filter((row) => !unended.has(row));
    if (new Set(ended.map((row) => withCrlf.has(row))).size < 2) return;
    for (const row of ended) row.ending = withCrlf.has(row) ? "CRLF" : "LF";
  };
  const runEnd = (from: number, kind: DiffRow["kind"]): number => {
    while (rows[from]?.kind === kind) from++;
    return from;
  };
  for (let start = 0; start < rows.length;) {
    const middle = runEnd(start, "removed");
    const end = runEnd(middle, "added");
    const isPaired = end - middle === middle - start;
    for (let at = start; isPaired && at < middle; at++) {
      const [before, after] = [rows[at], rows[at + middle - start]];
      if (!before || !after) continue;
      markEndings([before, after]);
      if (before.text !== after.text) compare(before, after);
    }
    if (!isPaired && start < middle && middle < end) markEndings(rows.slice(start, end));
    start = Math.max(end, start + 1);
  }
}

function compare(before: DiffRow, after: DiffRow): void {
  const [a, b] = [before.text, after.text];
  const shorter = Math.min(a.length, b.length);
  const inWord = (at: number, text = a): boolean =>
    /[\p{L}\p{N}_\ud800-\udfff]/u.test(text.charAt(at));
  let head = 0;
  while (head < shorter && a[head] === b[head]) head++;
  let tail = 0;
  while (tail < shorter - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  // A word that has changed in part is marked whole. One that only touches the change is not.
  const beginsInWord = inWord(head) || inWord(head, b);
  const endsInWord = inWord(a.length - tail - 1) || inWord(b.length - tail - 1, b);
  while (beginsInWord && head > 0 && inWord(head - 1)) head--;
  while (endsInWord && tail > 0 && inWord(a.length - tail)) tail--;
  // Rows that share little but their indent are better read whole.
  if (a.slice(0, head).trim().length + tail < 3) return;
  before.changed = [head, a.length - tail];
  after.changed = [head, b.length - tail];
}
