/** The page on which a text file is edited and saved. */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { baseName, directoryOf, printable } from "../../../model/paths/names";
import { pageVisible } from "../../../platform/visibility";
import { Icon } from "../../../ui/Icon";
import { keepFocus } from "../../../ui/keep-focus";
import { Confirm } from "../../../ui/Prompts";
import { Sheet } from "../../../ui/Sheet";
import { copyText, dismissToast, toast } from "../../../ui/toast";
import { Loading } from "../../../ui/viewers/controls";
import { useAbortableEffect } from "../../../ui/viewers/hooks";
import { EncodingSheet } from "../file/EncodingSheet";
import { ErrorState, Header, usePage } from "../page-parts";
import type { EditPageEntry } from "../page-stack";
import { Conflict } from "./Conflict";
import { EditNotices } from "./EditNotices";
import { Editor } from "./Editor";
import type { Version } from "./file-edit";
import { openEdit } from "./open-edits";
import { lastSaved } from "./stored-edit";
import "./edit.css";

/** Leaving the page keeps an unsaved edit, and coming back to the file's editor goes on with it. */
export function EditPage({ page }: { page: EditPageEntry }): JSX.Element {
  const { path } = page;
  const { reader, covered } = usePage();
  const { machine } = reader.session;
  const held = useMemo(() => openEdit(machine, path), []);
  const { edit } = held;
  const isOpen = useRef(true);
  const name = printable(baseName(path));
  useLayoutEffect(
    () => () => {
      isOpen.current = false;
      held.release();
      if (!edit.isUnsaved.peek() || edit.isSaving.peek()) return;
      const until = edit.keeper.failed.peek() ? " until the app is closed" : "";
      toast(`${name} is not saved. Your edit is kept${until}.`);
    },
    [],
  );
  // Whenever the user comes back to it, the file may have changed.
  const isSeen = !covered && pageVisible.value;
  useLayoutEffect(() => void (isSeen && edit.refresh(page.charset)), [isSeen, machine.online]);
  const [sheet, setSheet] = useState<"menu" | "discard" | "encoding">();
  const closeSheet = (): void => setSheet(undefined);
  const [isComparing, setComparing] = useState(false);
  const [base, theirs] = [edit.base.value, edit.theirs.value];
  const conflict = isComparing ? theirs : undefined;
  useLayoutEffect(() => void (theirs ?? setComparing(false)), [theirs]);

  const save = async (over?: Version): Promise<void> => {
    if (!over && !edit.isUnsaved.peek()) return;
    // It may say that the text is not saved.
    dismissToast();
    const result = await edit.save(over);
    if (result === "saved") lastSaved.value = { machineId: machine.id, path };
    if (result === "conflict") setComparing(true);
    if (result === "conflict" && over) toast("The file has changed again. Nothing was written.");
    if (!result || isOpen.current) return;
    const reason = edit.problem.peek() ?? "It has changed on the computer.";
    toast(result === "saved" ? `Saved ${name}` : `${name} was not saved. ${reason}`);
  };
  const layers = useRef<HTMLDivElement>(null);
  useAbortableEffect(
    (abort) => {
      const onKey = (event: KeyboardEvent): void => {
        if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        void save();
      };
      const area = layers.current?.closest<HTMLElement>(".reader-page");
      area?.addEventListener("keydown", onKey, { signal: abort });
    },
    [!base],
  );
  const discard = (): void => {
    closeSheet();
    const mine = edit.text.peek();
    edit.resolve();
    const undo = { label: "Undo", run: () => edit.type(mine) };
    if (edit.base.peek()?.isExact) toast("Your changes are discarded.", undo);
  };

  const [isSaving, isUnsaved] = [edit.isSaving.value, edit.isUnsaved.value];
  const before = useRef(lastSaved.peek()).current;
  const isSaved = !isUnsaved && lastSaved.value !== before && lastSaved.value?.path === path;
  const header = (
    <Header title={baseName(path)} directory={directoryOf(path)}>
      {base && !conflict && (
        <button
          class={`button save-button ${isUnsaved ? "primary" : ""}`}
          aria-disabled={isSaving || !isUnsaved}
          aria-live="polite"
          onMouseDown={keepFocus}
          onClick={() => void save()}
        >
          {isSaving ? "Saving…" : isSaved ? "Saved" : "Save"}
        </button>
      )}
    </Header>
  );
  if (!base) {
    const error = edit.readError.value;
    return (
      <>
        {header}
        {error ? (
          <ErrorState
            title="This can’t be edited"
            error={error}
            onRetry={() => void edit.refresh()}
          />
        ) : (
          <Loading />
        )}
      </>
    );
  }
  return (
    <>
      {header}
      <EditNotices
        edit={edit}
        path={path}
        onCompare={conflict ? undefined : () => setComparing(true)}
        onEncoding={() => setSheet("encoding")}
      />
      <div ref={layers} class="reader-layers">
        <div inert={!!conflict}>
          <Editor edit={edit} page={page} onMenu={() => setSheet("menu")} />
        </div>
        {conflict && (
          <div>
            <Conflict
              edit={edit}
              path={path}
              theirs={conflict}
              onKeepMine={() => void save(conflict)}
              onDiscard={() => setSheet("discard")}
              onClose={() => setComparing(false)}
            />
          </div>
        )}
      </div>
      {sheet === "menu" && (
        <Sheet title={name} onClose={closeSheet}>
          <div class="menu">
            <button class="row" onClick={() => (closeSheet(), copyText(edit.text.peek()))}>
              <Icon name="copy" /> Copy all text
            </button>
            <button class="row danger" disabled={!isUnsaved} onClick={() => setSheet("discard")}>
              <Icon name="trash" /> Discard my changes
            </button>
          </div>
        </Sheet>
      )}
      {sheet === "discard" && (
        <Confirm
          title="Discard your changes?"
          verb="Discard"
          onConfirm={discard}
          onClose={closeSheet}
        >
          <p>The editor will show the file as it is on the computer.</p>
        </Confirm>
      )}
      {sheet === "encoding" && (
        <EncodingSheet
          current={base.content.charset}
          onChoose={(charset) => void edit.refresh((page.charset = charset))}
          onClose={closeSheet}
        />
      )}
    </>
  );
}
