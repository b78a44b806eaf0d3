/** Reads the target of a Markdown link that is no web address. */

import { type Position, fragmentPosition, toPosition } from "../../../model/paths/position";
import { decodePercents, parseFileUrl } from "../../../model/paths/variants";

/** The path and the position in a target such as `../a.rs#L4` or `a.rs:4`. */
export function parseTarget(target: string): { path: string; position?: Position } {
  const [, written = "", fragment = ""] = /^([^#?]*)[^#]*(.*)/.exec(target) ?? [];
  const path = parseFileUrl(written)?.path ?? decodePercents(written);
  const suffix = /:(\d+)(?::(\d+)|-\d+)?$/.exec(path);
  if (suffix) return { path: path.slice(0, suffix.index), position: toPosition(suffix) };
  return { path, position: fragmentPosition(fragment) };
}
