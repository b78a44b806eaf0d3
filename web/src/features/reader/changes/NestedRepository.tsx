/** A repository inside the one that is compared. */

import type { JSX } from "preact";
import { formatCount, printable } from "../../../model/paths/names";
import type { Comparison, Nested } from "../../../protocol/messages";
import { Icon } from "../../../ui/Icon";
import { usePage } from "../page-parts";
import { keyOf } from "./change-list";
import type { FileChange } from "./file-change";

/** Lists its first changed files. Each opens the repository's own Changes page there. */
export function NestedRepository({
  file,
  nested,
}: {
  file: FileChange;
  nested: Nested;
}): JSX.Element {
  const { reader } = usePage();
  const { kind, changed, paths } = nested;
  const { oldBlob, newBlob, status } = file.entry.value;
  // For a submodule these are commits.
  const commit = newBlob === oldBlob ? undefined : newBlob;
  const open = (comparison: Comparison, path?: string): void =>
    reader.open({
      kind: "changes",
      root: file.path,
      comparison,
      anchor: path ? { section: keyOf(path) } : undefined,
    });
  const row = (label: string, onClick: () => void, isFile = false): JSX.Element => (
    <button class="row" onClick={onClick}>
      <Icon name={isFile ? "file" : "branch"} size={18} />
      <span class="grow clip">{label}</span>
      <Icon name="forward" size={18} />
    </button>
  );
  const moved =
    commit && oldBlob && ` It has moved from ${oldBlob.slice(0, 7)} to ${commit.slice(0, 7)}.`;
  const inside = changed ? ` It has ${formatCount(changed, "changed file")}.` : "";
  return (
    <div class="change-nested">
      <p class="change-note">
        This is a {kind === "repository" ? "repository of its own" : kind}.{moved}
        {inside}
      </p>
      {paths.map((path) => row(printable(path), () => open({ kind: "working" }, path), true))}
      {commit && row(`Show commit ${commit.slice(0, 7)}`, () => open({ kind: "commit", commit }))}
      {status !== "deleted" && row(`Open the ${kind}`, () => open({ kind: "working" }))}
    </div>
  );
}
