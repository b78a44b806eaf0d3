/** Picking, photographing, pasting or dropping a file, and the progress of its upload. */

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../../ui/Icon";
import { Sheet } from "../../ui/Sheet";
import { touchFirst } from "../../platform/storage/preferences";
import { keepFocus } from "../../ui/keep-focus";
import type { Upload, Uploads } from "../../model/uploads/queue";
import "./upload.css";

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
  return (
    <>
      <button
        class="icon-button"
        aria-label="Attach a file"
        onMouseDown={keepFocus}
        onClick={() => (touchFirst ? setChoosing(true) : choose(picker.current))}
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

/** One row for each unfinished upload. */
export function UploadList({ uploads }: { uploads: Uploads }): JSX.Element {
  return (
    <ul class="uploads" aria-label="Uploads">
      {uploads.all.value.map((upload) => (
        <UploadRow key={upload} upload={upload} uploads={uploads} />
      ))}
    </ul>
  );
}

function UploadRow({ upload, uploads }: { upload: Upload; uploads: Uploads }): JSX.Element {
  const { name, size } = upload.file;
  const failure = upload.failure.value;
  const share = size === 0 ? 0 : upload.sent.value / size;
  return (
    <li>
      <div class="grow">
        <p class="upload-name">
          <span class="grow clip">{name}</span>
          {!failure && (
            <span class="muted">
              {uploads.machine.online ? `${Math.floor(share * 100)}%` : "No connection"}
            </span>
          )}
        </p>
        {failure ? (
          <p class="error" role="alert">
            {failure}
          </p>
        ) : (
          <progress value={share} aria-label={name} />
        )}
      </div>
      {failure && (
        <button class="button quiet" onMouseDown={keepFocus} onClick={() => uploads.retry(upload)}>
          Retry
        </button>
      )}
      <button
        class="icon-button"
        aria-label={`Cancel ${name}`}
        onMouseDown={keepFocus}
        onClick={() => uploads.remove(upload)}
      >
        <Icon name="close" size={18} />
      </button>
    </li>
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
