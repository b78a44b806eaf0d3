/** Turns a name as it was printed into the paths that it may stand for. */

/** The paths, the likeliest first. `before` is the text of the same line in front of the name. */
export function pathVariants(name: string, before: string): string[] {
  if (name.startsWith("file://")) {
    const link = parseFileUrl(name);
    return link ? [link.path] : [];
  }
  const path = unescape(name)
    .replace(/\{[^{}]* => ([^{}]*)\}/, "$1")
    .replace(/(?<=.)\/\/+/g, "/")
    .replace(/^\$HOME(?=\/)/, "~")
    // What is cut in the middle can only be found by its end.
    .replace(/^[^…]+…|^.+\/\.\.\.(?=\/)/, "…");

  const side = /^[abciow]\/(.+)/.exec(path)?.[1];
  if (side) return /^(?:diff --git|---|\+\+\+) /.test(before) ? [side, path] : [path, side];

  // Tools write a project's root as `<rootDir>`, `[project]`, `${root}` or `@`.
  if (path.startsWith("/") && /[>\]}@]$/.test(before)) return [path.slice(1), path];

  // A frame of the JVM names its package, which is also its directory.
  const frame = /((?:[a-z_]\w*\.)+)[A-Z][\w$]*\.[\w$<>-]+\($/.exec(before)?.[1];
  if (frame && !path.includes("/")) return [frame.replaceAll(".", "/") + path, path];
  return [path];
}

/** The decoded path and the `#fragment` of a `file:` URL. Its host is ignored. */
export function parseFileUrl(url: string): { path: string; fragment: string } | undefined {
  const [, path, fragment = ""] = /^file:(?:\/\/[^/]*)?(\/[^#?]*)[^#]*(#.*)?$/i.exec(url) ?? [];
  return path ? { path: decodePercents(path), fragment } : undefined;
}

/** Unlike `decodeURIComponent`, this lets a stray `%` stand. */
export function decodePercents(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => decodeBytes(run, "%", 16));
}

/** Git writes bytes in octal; shells and JSON put a backslash before a character. */
function unescape(name: string): string {
  return name
    .replace(/(?:\\[0-3][0-7]{2})+/g, (run) => decodeBytes(run, "\\", 8))
    .replace(/\\(\W)/g, "$1");
}

function decodeBytes(run: string, prefix: string, radix: number): string {
  const digits = run.split(prefix).slice(1);
  return new TextDecoder().decode(Uint8Array.from(digits, (byte) => parseInt(byte, radix)));
}
