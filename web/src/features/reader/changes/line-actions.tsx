/** What can be done with a changed file, or with the lines that are selected in it. */

import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { commentsOf } from "../../../model/comments";
import { baseName, printable } from "../../../model/paths/names";
import { messageOf } from "../../../protocol/errors";
import { Icon } from "../../../ui/Icon";
import { Sheet } from "../../../ui/Sheet";
import { type Action, useAction } from "../../../ui/second-tap";
import { copyText, toast, toastError } from "../../../ui/toast";
import { TextButton, ToolButton, Toolbar } from "../../../ui/viewers/controls";
import { usePage } from "../page-parts";
import { useChanges } from "./actions";
import type { FileChange } from "./file-change";
import type { Row } from "./patch";
import { linesOf } from "./selection";

/** Takes the place of the toolbar while `rows` of `file` are selected. */
export function SelectionBar({ file, rows }: { file: FileChange; rows: Row[] }): JSX.Element {
  const { session } = usePage().reader;
  const { selection } = useChanges();
  const clear = (): void => void (selection.value = undefined);
  const { opening, canOpen, canEdit } = useOpening(file, rows[0]?.new, clear);
  const lines = linesOf(file.path, rows);
  return (
    <Toolbar>
      <ToolButton icon="close" label="Clear the selection" onClick={clear} />
      <span class="toolbar-fact clip" role="status">
        {opening.busy ? (
          <span class="spinner delayed" />
        ) : lines.from === lines.to ? (
          `Line ${lines.from}`
        ) : (
          `${lines.from}–${lines.to}`
        )}
      </span>
      {canOpen && <TextButton onClick={() => opening.run("file")}>Open file</TextButton>}
      {canEdit && <TextButton onClick={() => opening.run("edit")}>Edit</TextButton>}
      <button class="button primary" onClick={() => commentsOf(session).begin(lines)}>
        Comment
      </button>
    </Toolbar>
  );
}

/** The sheet behind a file's ⋯ button. It opens the file at its first change. */
export function FileActions({
  file,
  onClose,
}: {
  file: FileChange;
  onClose: () => void;
}): JSX.Element {
  const { path } = file.entry.value;
  const first = file.patch.value?.hunks[0]?.rows.find(({ kind }) => kind !== "context");
  const { opening, canOpen, canEdit } = useOpening(file, first?.new, onClose);
  const copy = (): void => {
    copyText(path);
    onClose();
  };
  return (
    <Sheet title={printable(baseName(path))} onClose={onClose}>
      <p class="change-names muted small">{printable(path)}</p>
      <div class="menu">
        {canOpen && (
          <button class="row" onClick={() => opening.run("file")}>
            <Icon name="file" /> <span class="grow">Open file</span>
            {opening.busy && <span class="spinner delayed" />}
          </button>
        )}
        {canEdit && (
          <button class="row" onClick={() => opening.run("edit")}>
            <Icon name="edit" /> Edit
          </button>
        )}
        <button class="row" onClick={copy}>
          <Icon name="copy" /> Copy path
        </button>
      </div>
    </Sheet>
  );
}

interface Opening {
  opening: Action<[kind: "file" | "edit"]>;
  canOpen: boolean;
  canEdit: boolean;
}

/** Opens the working tree's file where `line` of the diff's new side is now. */
function useOpening(file: FileChange, line: number | undefined, onOpen: () => void): Opening {
  const { reader } = usePage();
  const { status, opaque, nested, symlink } = file.entry.value;
  const { path } = file;
  // The answer may be slow to come, and must open nothing once the user has gone on.
  const shown = useMemo(() => new AbortController(), []);
  useEffect(() => () => shown.abort(), []);
  const opening = useAction(async (kind: "file" | "edit") => {
    let problem: string | undefined;
    const unmoved = (error: unknown): number | undefined => ((problem = messageOf(error)), line);
    // A link's diff shows its target's name, and not the lines of what opens.
    const now = line === undefined || symlink ? undefined : await file.lineNow(line).catch(unmoved);
    if (shown.signal.aborted) return;
    onOpen();
    if (kind === "edit") reader.open({ kind, path, line: now });
    else reader.open({ kind, path, position: now === undefined ? undefined : { line: now } });
    if (problem) toast(`The line may have moved. ${problem}`);
  }, toastError);
  const canOpen = status !== "deleted";
  const isText = !nested && !symlink && (!opaque || opaque === "filtered");
  return { opening, canOpen, canEdit: canOpen && isText && reader.supports("write") === true };
}
