/** What is said in words about a changed file. */

import { printable } from "../../../model/paths/names";
import { COMPARED_FILE } from "../../../protocol/generated/limits";
import type { ComparedFile, Opaque } from "../../../protocol/messages";
import { type Patch, describeEndings } from "./patch";

const OPAQUE: Record<Exclude<Opaque, "filtered">, string> = {
  binary: "This is a binary file.",
  large: `It is over ${COMPARED_FILE >> 20} MiB, which is too large to compare.`,
  unreadable: "It isn't a file that can be read.",
};
const MODES: Record<string, string> = {
  100644: "a plain file",
  100755: "an executable file",
  120000: "a symbolic link",
  160000: "a submodule",
};

/** The sentences that go above a file's lines or pictures, or in their place. */
export function notesOn(
  entry: ComparedFile,
  patch: Patch | undefined,
  isPicture: boolean,
): string[] {
  const { from, status, symlink, opaque, filter, area } = entry;
  const [before, after] = patch?.modes?.map((mode) => MODES[mode] ?? `mode ${mode}`) ?? [];
  const named = `the filter “${printable(filter ?? "")}”`;
  const notes = [
    from && `Renamed from ${printable(from)}.`,
    status === "conflicted" && "It has a conflict, and is compared with the last commit.",
    before
      ? `Changed from ${before} to ${after}.`
      : symlink && "This is a symbolic link to the path below.",
    opaque === "filtered"
      ? `This file may have changed. No lines are shown, since comparing them would run ${named}.`
      : filter &&
        `It goes through ${named}. This is ${area === "untracked" ? "the file on the disk" : "what git stores"}.`,
    opaque && opaque !== "filtered" && !isPicture && OPAQUE[opaque],
    patch && describeEndings(patch),
  ].filter((note) => typeof note === "string");
  if (notes.length > 0 || patch?.hunks.length !== 0) return notes;
  return [status === "modified" ? "No lines differ." : "The file is empty."];
}
