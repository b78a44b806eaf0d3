/** A changed picture, before and after. */

import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { type BlobRead, readBlob, textOf } from "../../../client/files/blobs";
import { type ReadRequest, readQueueOf } from "../../../client/files/reads";
import { extensionOf, formatSize } from "../../../model/paths/names";
import { messageOf } from "../../../protocol/errors";
import { IMAGE_READ } from "../../../protocol/generated/limits";
import type { ComparedFile } from "../../../protocol/messages";
import { Loading, TextButton } from "../../../ui/viewers/controls";
import { likelyBlobTypeOf } from "../../../ui/viewers/file-types";
import { useTask } from "../../../ui/viewers/hooks";
import { svgUrl } from "../../../ui/viewers/image/svg";
import { useChanges } from "./actions";
import type { FileChange, PictureSide } from "./file-change";

/** Whether an entry is shown as pictures. What git stores of a filtered file isn't one. */
export function isPicture({ path, symlink, nested, filter, area, opaque }: ComparedFile): boolean {
  if (symlink || nested || opaque === "unreadable" || (filter && area !== "untracked"))
    return false;
  return extensionOf(path) === "svg" || likelyBlobTypeOf(path)?.label === "image";
}

/** The sides that have a picture, next to each other. A tap enlarges one. */
export function Pictures({ file }: { file: FileChange }): JSX.Element {
  const { oldBlob, newBlob, status, version } = file.entry.value;
  const { root } = file.repository;
  const stored = (blob: string): ReadRequest => ({ type: "readBlob", root, blob });
  const after: ReadRequest = newBlob
    ? stored(newBlob)
    : { type: "read", path: file.path, raw: true };
  return (
    <div key={version} class="change-pictures">
      {oldBlob && <Picture file={file} label="Before" request={stored(oldBlob)} />}
      {status !== "deleted" && <Picture file={file} label="After" request={after} />}
    </div>
  );
}

interface Props {
  file: FileChange;
  label: PictureSide;
  request: ReadRequest;
}

/** An SVG's `url`, or a raster picture's `blob`, or neither if it is too large to fetch unasked. */
interface Fetched {
  size: number;
  url?: string;
  blob?: Blob;
}

function Picture({ file, label, request }: Props): JSX.Element {
  const actions = useChanges();
  const [limit, setLimit] = useState(IMAGE_READ);
  const [pixels, setPixels] = useState<string>();
  const [isBroken, setBroken] = useState(false);
  const { value, error, rerun } = useTask(
    (abort) => fetchPicture({ file, label, request }, limit, abort),
    [limit],
  );
  const blobUrl = useMemo(() => value?.blob && URL.createObjectURL(value.blob), [value]);
  useEffect(() => () => blobUrl && URL.revokeObjectURL(blobUrl), [blobUrl]);
  const url = value?.url ?? blobUrl;

  const content = (): JSX.Element => {
    if (error) {
      return (
        <p>
          {messageOf(error)} <TextButton onClick={rerun}>Try again</TextButton>
        </p>
      );
    }
    if (isBroken) return <p>This picture can't be shown.</p>;
    if (!value || (!url && value.size <= limit)) return <Loading />;
    if (!url) return <TextButton onClick={() => setLimit(Infinity)}>Show the picture</TextButton>;
    return (
      <button aria-haspopup="dialog" onClick={() => actions.showPicture(file, label)}>
        <img
          src={url}
          alt={label}
          onLoad={({ currentTarget: { naturalWidth, naturalHeight } }) =>
            blobUrl && setPixels(`${naturalWidth} × ${naturalHeight}`)
          }
          onError={() => setBroken(true)}
        />
      </button>
    );
  };
  return (
    <figure class={label === "Before" ? "diff-removed" : "diff-added"}>
      <div>{content()}</div>
      <figcaption>
        <b>{label}</b> {[pixels, value && formatSize(value.size)].filter(Boolean).join(" · ")}
      </figcaption>
    </figure>
  );
}

async function fetchPicture(
  { file, label, request }: Props,
  limit: number,
  abort: AbortSignal,
): Promise<Fetched> {
  const reading = new AbortController();
  abort.addEventListener("abort", () => reading.abort());
  let size = 0;
  let read: BlobRead | undefined = file.pictures.get(label);
  try {
    read ??= await readBlob(
      readQueueOf(file.repository.files),
      request,
      reading.signal,
      (_, head) => {
        size = head.size;
        if (size > limit) reading.abort();
      },
    );
  } catch (error) {
    if (size > limit) return { size };
    throw error;
  }
  file.pictures.set(label, read);
  const isSvg = extensionOf(file.path) === "svg";
  return {
    size: read.blob.size,
    ...(isSvg ? { url: svgUrl(await textOf(read)) } : { blob: read.blob }),
  };
}
