/** Reads a file's name as a person types or pastes it. */

import { type Position, toPosition } from "./position";

const POSITION = /(?:(?::|#L|(?<=\.\w+)\()(\d+)(?:[:,](\d*))?\)?)?:?$/;

/** Takes off spaces, quotes and a position, as in ` "src/a.c":137:5 `. */
export function parseTypedName(text: string): { name: string; position?: Position } {
  const trimmed = text.trim();
  const suffix = POSITION.exec(trimmed);
  const name = trimmed.slice(0, suffix?.index).replace(/^["'`\s]+|["'`\s]+$/g, "");
  return name && suffix ? { name, position: toPosition(suffix) } : { name: trimmed };
}
