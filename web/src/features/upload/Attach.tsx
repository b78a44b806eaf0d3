/** Picking, photographing, pasting or dropping a file. */

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../../ui/Icon";
import { Sheet } from "../../ui/Sheet";
import { touchFirst } from "../../platform/storage/preferences";
import { keepFocus } from "../../ui/keep-focus";
import type { Uploads } from "../../model/uploads/queue";

/**
 * The paper clip. While it is shown, files that are pasted or dropped on the page are uploaded too.
 */
export function AttachButton({ uploads }: { uploads: Uploads }): JSX.Element {
  const [picker, camera] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  const [choosing, setChoosing] = useState(false);
  useEffect(() => takePastedFiles(uploads), [uploads]);

  const take = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    for (const file of input.files ?? []) uploads.add(file);
    input.value = "";
  };
  const choose = (input: HTMLInputElement | null): void => {
    input?.click();
    setChoosing(false);
  };
  const begin = (): void => {
    uploads.prepare();
    if (touchFirst) setChoosing(true);
    else choose(picker.current);
  };
  return (
    <>
      <button
        class="icon-button"
        aria-label="Attach a file"
        onMouseDown={keepFocus}
        onClick={begin}
      >
        <Icon name="attach" />
      </button>
      <input ref={picker} type="file" multiple hidden onChange={take} />
      <input
        ref={camera}
        type="file"
        accept="image/*"
        capture="environment"
        hidden
        onChange={take}
      />
      {choosing && (
        <Sheet title="Attach" onClose={() => setChoosing(false)}>
          <div class="menu">
            <button class="row" onClick={() => choose(camera.current)}>
              <Icon name="camera" /> Take a photo
            </button>
            <button class="row" onClick={() => choose(picker.current)}>
              <Icon name="file" /> Choose photos or files
            </button>
          </div>
        </Sheet>
      )}
    </>
  );
}

/** Uploads the files that are pasted or dropped on the page. Returns what stops that. */
function takePastedFiles(uploads: Uploads): () => void {
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  const take = (event: Event, data: DataTransfer | null): void => {
    if (!data?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    for (const file of data.files) uploads.add(file);
  };
  const paste = (event: ClipboardEvent): void => {
    // Cells copied from a spreadsheet come with a picture of themselves, and the text is meant.
    const types = event.clipboardData?.types ?? [];
    if (!types.includes("text/plain") || !types.includes("text/html"))
      take(event, event.clipboardData);
  };
  const allowDrop = (event: DragEvent): void => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  };
  document.addEventListener("paste", paste, options);
  document.addEventListener("dragover", allowDrop, options);
  document.addEventListener("drop", (event) => take(event, event.dataTransfer), options);
  return () => stop.abort();
}
