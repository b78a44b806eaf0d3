/** The progress of uploads, and the way from a photo's smaller copy to its original. */

import type { JSX } from "preact";
import { baseName, formatSize } from "../../model/paths/names";
import type { ShrunkPhoto, Uploads } from "../../model/uploads/queue";
import type { Upload } from "../../model/uploads/upload";
import { Icon } from "../../ui/Icon";
import { keepFocus } from "../../ui/keep-focus";
import "./upload.css";

/**
 * One row for each unfinished upload, and for each smaller copy that is in the message. The list
 * scrolls, so the uploads come first: they are what Send waits for.
 */
export function UploadList({ uploads }: { uploads: Uploads }): JSX.Element {
  return (
    <ul class="uploads" aria-label="Uploads">
      {uploads.all.value.map((upload) => (
        <UploadRow key={upload} upload={upload} uploads={uploads} />
      ))}
      {uploads.shrunk.value.map((photo) => (
        <ShrunkRow key={photo} photo={photo} uploads={uploads} />
      ))}
    </ul>
  );
}

function UploadRow({ upload, uploads }: { upload: Upload; uploads: Uploads }): JSX.Element {
  const { picked } = upload;
  const [file, failure] = [upload.file.value, upload.failure.value];
  const share = file?.size ? upload.sent.value / file.size : 0;
  return (
    <li>
      <div class="grow">
        <p class="upload-name">
          <span class="grow clip">{picked.name}</span>
          {!failure && (
            <span class="muted">
              {uploads.machine.online ? `${Math.floor(share * 100)}%` : "No connection"}
            </span>
          )}
        </p>
        {upload.smaller && !failure && <Saving from={picked.size} to={file?.size} />}
        {failure ? (
          <p class="error" role="alert">
            {failure}
          </p>
        ) : (
          <progress value={share} aria-label={picked.name} />
        )}
      </div>
      {failure ? (
        <button class="button quiet" onMouseDown={keepFocus} onClick={() => uploads.retry(upload)}>
          Retry
        </button>
      ) : (
        upload.smaller && (
          <OriginalButton of={picked.name} onClick={() => uploads.useOriginal(upload)} />
        )
      )}
      <CloseButton label={`Cancel ${picked.name}`} onClick={() => uploads.remove(upload)} />
    </li>
  );
}

/** It names the copy as the message does, since a camera may call every original `image.jpg`. */
function ShrunkRow({ photo, uploads }: { photo: ShrunkPhoto; uploads: Uploads }): JSX.Element {
  const { original, bytes, path } = photo;
  const name = baseName(path);
  return (
    <li>
      <div class="grow">
        <p class="clip">{name}</p>
        <Saving from={original.size} to={bytes} />
      </div>
      <OriginalButton of={name} onClick={() => uploads.useOriginal(photo)} />
      <CloseButton label={`Keep ${name}`} onClick={() => uploads.keepCopy(photo)} />
    </li>
  );
}

function Saving({ from, to }: { from: number; to?: number }): JSX.Element {
  return (
    <p class="muted clip">
      {to === undefined ? "Shrinking…" : `Shrunk from ${formatSize(from)} to ${formatSize(to)}`}
    </p>
  );
}

function OriginalButton({ of, onClick }: { of: string; onClick: () => void }): JSX.Element {
  return (
    <button
      class="button quiet"
      aria-label={`Use original of ${of}`}
      onMouseDown={keepFocus}
      onClick={onClick}
    >
      Use original
    </button>
  );
}

function CloseButton({ label, onClick }: { label: string; onClick: () => void }): JSX.Element {
  return (
    <button class="icon-button" aria-label={label} onMouseDown={keepFocus} onClick={onClick}>
      <Icon name="close" size={18} />
    </button>
  );
}
