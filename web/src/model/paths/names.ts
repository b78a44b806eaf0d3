/** Takes paths apart, and formats names, sizes and counts for display. */

/** The last part of a path. */
export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1) || "/";
}

/** A path without its last part. */
export function directoryOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/"))) || "/";
}

/** The path of `name` in `directory`. */
export function joinPath(directory: string, name: string): string {
  return `${directory.replace(/\/$/, "")}/${name}`;
}

/** In lower case and without the dot; empty if there is none. */
export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
}

/**
 * Replaces control characters and bidirectional overrides, which could disguise a name. A byte that
 * isn't UTF-8, which the daemon sends as U+FFFD and a variation selector, is shown as in `\xe9`.
 */
export function printable(name: string): string {
  return name
    .replace(
      /\ufffd[\u{e0100}-\u{e017f}]/gu,
      (byte) => `\\x${(0x80 + (byte.charCodeAt(2) & 0x7f)).toString(16)}`,
    )
    .replace(/[\0-\x1f]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)))
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd");
}

const UNITS = ["kB", "MB", "GB", "TB"];

/** As in "1.5 MB", in powers of 1000. */
export function formatSize(bytes: number): string {
  if (bytes < 1000) return bytes === 1 ? "1 byte" : `${bytes} bytes`;
  const power = Math.min(Math.floor(Math.log10(bytes + bytes / 2000) / 3), UNITS.length);
  const value = bytes / 1000 ** power;
  return `${value.toFixed(value < 9.95 ? 1 : 0)} ${UNITS[power - 1]}`;
}

/** As in "1 row" and "2,000 rows". */
export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
