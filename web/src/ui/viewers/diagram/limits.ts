/** Mermaid can't be interrupted, so a diagram that would take it long is refused beforehand. */

/** Mermaid itself counts these, in flowcharts. */
export const MAX_EDGES = 200;
const MAX_CHARS = 20_000;
const MAX_STATEMENTS = 400;
/** In these kinds, one number says how many parts to draw. */
const COUNTS = [
  {
    kind: /^[ \t]*block(?:-beta)?\s/m,
    count: /(?:\bcolumns\s+|:)(\d+)(?=\s|$)/g,
    most: 100,
    of: "columns",
  },
  { kind: /^[ \t]*packet(?:-beta)?\s/m, count: /(\d+)\s*:/g, most: 10_000, of: "bits" },
];

/** Throws a sentence that names the limit. */
export function checkLimits(source: string): void {
  if (source.length > MAX_CHARS) throw new Error(`It has more than ${MAX_CHARS} characters.`);
  if ((source.match(/[^\s;&][^\n;&]*/g)?.length ?? 0) > MAX_STATEMENTS) {
    throw new Error(`It has more than ${MAX_STATEMENTS} statements.`);
  }
  const unlabelled = source.replace(/"[^"]*"/g, "");
  for (const { count, most, of } of COUNTS.filter(({ kind }) => kind.test(source))) {
    if ([...unlabelled.matchAll(count)].some(([, number]) => Number(number) > most)) {
      throw new Error(`It has more than ${most} ${of}.`);
    }
  }
}
