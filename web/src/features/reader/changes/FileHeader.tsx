/** The bar above each changed file, which stays in view while the file scrolls. */

import type { JSX } from "preact";
import { baseName, directoryOf, printable } from "../../../model/paths/names";
import type { ComparedFile } from "../../../protocol/messages";
import { Icon } from "../../../ui/Icon";
import { toast } from "../../../ui/toast";
import { ToolButton } from "../../../ui/viewers/controls";
import { DirectoryLabel, usePage } from "../page-parts";
import { useChanges } from "./actions";
import type { FileChange } from "./file-change";
import { verbFor } from "./staging";

/** Names the file, and folds it, stages it and marks it as seen. */
export function FileHeader({ file }: { file: FileChange }): JSX.Element {
  const actions = useChanges();
  const entry = file.entry.value;
  const [isFolded, isSeen] = [file.isFolded.value, file.isSeen.value];
  const path = printable(entry.path);
  const verb = useCanStage() ? verbFor(entry) : undefined;
  const label = verb === "stage" ? "Stage" : "Unstage";
  const staging = actions.staging.value;
  const fold = (change: () => void): void => {
    actions.leave(file);
    change();
  };
  const toggleSeen = (): void => {
    fold(() => file.setSeen(!isSeen));
    if (file.repository.seen.isUnstored) toast("Not stored: a reload would lose this mark.");
  };
  return (
    <div class={`change-header ${isSeen ? "seen" : ""}`} role="group" aria-label={path}>
      <button
        class="change-name grow"
        aria-expanded={!isFolded}
        onClick={() => fold(() => file.setFolded(!isFolded))}
      >
        <Icon name={isFolded ? "forward" : "chevronDown"} size={16} />
        <span class="grow">
          <b class="clip">{printable(baseName(entry.path))}</b>
          <span class="change-facts">
            <Counts {...entry} />
            {entry.status !== "modified" && !(entry.nested && entry.area === "untracked") && (
              <span class={`status-${entry.status}`}>
                {entry.status === "added" ? "new" : entry.status}
              </span>
            )}
            {entry.nested && <span>{entry.nested.kind}</span>}
            {actions.list.splitPaths.value.has(entry.path) ? (
              <span>{entry.area === "staged" ? "staged part" : "unstaged part"}</span>
            ) : (
              !verb && entry.area === "staged" && <span>staged</span>
            )}
            {entry.path.includes("/") && <DirectoryLabel path={directoryOf(entry.path)} />}
          </span>
        </span>
      </button>
      {verb && (
        <button
          class={`change-stage ${verb === "unstage" ? "staged" : ""}`}
          aria-busy={staging.includes(entry)}
          onClick={() => actions.changeIndex(verb, [entry])}
        >
          <span>{label}</span>
        </button>
      )}
      <button
        class="change-seen"
        role="checkbox"
        aria-label="Seen"
        title="Seen"
        aria-checked={isSeen}
        onClick={toggleSeen}
      >
        <Icon name="check" size={20} />
      </button>
      <ToolButton icon="more" label="File actions" onClick={() => actions.showMenu(file)} />
    </div>
  );
}

/** As in "+3 −1". A file without lines has none. */
export function Counts({
  added,
  removed,
}: Pick<ComparedFile, "added" | "removed">): JSX.Element | null {
  if (!added && !removed) return null;
  return (
    <span class="change-counts">
      <span class="diff-count-added">+{(added ?? 0).toLocaleString("en")}</span>{" "}
      <span class="diff-count-removed">−{(removed ?? 0).toLocaleString("en")}</span>
    </span>
  );
}

/** Whether the daemon would stage files now. */
export function useCanStage(): boolean {
  const summary = useChanges().list.summary.value;
  return usePage().reader.supports("write") === true && !summary?.operation;
}
