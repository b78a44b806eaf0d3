/** What can be done with any file: save it, share it, copy from it. */

import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "../../../ui/Icon";
import { Sheet } from "../../../ui/Sheet";
import { copyText, toast } from "../../../ui/toast";
import { messageOf } from "../../../protocol/errors";
import { baseName, directoryOf, formatSize, printable } from "../../../model/paths/names";
import { encodingName } from "./encoding-name";
import type { OpenFile } from "./open-file";
import { readQueueOf } from "../../../client/files/reads";
import { readBlob } from "../../../client/files/blobs";
import { TransferProgress, usePage } from "../page-parts";

type SaveMethod = "download" | "share";

/** Long enough for a browser that first asks where to save. */
const URL_LIFE_MS = 120_000;

/**
 * In an installed iOS app a download can open a preview that has no way back, so files are saved
 * through the share sheet.
 */
const installedOnIos = (): boolean =>
  "standalone" in navigator && navigator.standalone === true && navigator.maxTouchPoints > 0;

interface Props {
  file: OpenFile;
  onSave: (method: SaveMethod) => void;
  onEncoding: () => void;
  onClose: () => void;
}

/** The sheet with a file's details and actions. */
export function FileMenu({ file, onSave, onEncoding, onClose }: Props): JSX.Element {
  const { reader } = usePage();
  const head = file.head.value;
  const path = head?.path ?? file.path;
  const { start, end, size } = file.text.extent.value;
  const isText = file.content.value?.kind === "text";
  const { asText, showEscapes } = file.reading.value;
  const { buffer } = file.text;
  const item = (icon: IconName, label: string, action: () => void): JSX.Element => (
    <button
      class="row"
      onClick={() => {
        onClose();
        action();
      }}
    >
      <Icon name={icon} />
      {label}
    </button>
  );
  const facts = head && [
    formatSize(Math.max(head.size, size)) + (file.isUnpacked ? " unpacked" : ""),
    isText ? encodingName(file.text.charset) : head.mime,
    new Date(head.mtime * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
  ];
  return (
    <Sheet title={printable(baseName(path))} onClose={onClose}>
      <div class="file-facts small muted">
        <p class="mono">{printable(path)}</p>
        <p>{facts?.join(" · ")}</p>
      </div>
      <div class="menu">
        {head && !installedOnIos() && item("download", "Download", () => onSave("download"))}
        {head &&
          "canShare" in navigator &&
          item("share", installedOnIos() ? "Save or share" : "Share", () => onSave("share"))}
        {isText &&
          item("copy", end - start < size ? "Copy the part that is shown" : "Copy all text", () =>
            copyText(buffer.slice(0, buffer.length)),
          )}
        {head && !isText && item("text", "Show as text", () => file.showAsText(true))}
        {asText && item("file", "Stop showing as text", () => file.showAsText(false))}
        {isText &&
          item("chat", "Comment on lines", () =>
            toast("In the source, tap a line’s number. Tap another to take in the lines between."),
          )}
        {isText && item("text", "Encoding", onEncoding)}
        {isText &&
          item("terminal", showEscapes ? "Hide escape codes" : "Show escape codes", () =>
            file.readAs({ showEscapes: !showEscapes }),
          )}
        {item("copy", "Copy path", () => copyText(path))}
        {item("folder", "Show its folder", () =>
          reader.open({ kind: "directory", path: directoryOf(path) }),
        )}
      </div>
    </Sheet>
  );
}

/** Downloads or shares a file, one transfer at a time. `progress` shows the transfer. */
export function useSaving(file: OpenFile): {
  start: (method: SaveMethod) => void;
  progress: JSX.Element;
} {
  const { files } = usePage().reader.scope;
  const state = useSignal<{ received: number; size: number } | undefined>(undefined);
  const running = useRef<AbortController>();
  const cancel = (): void => {
    running.current?.abort();
    state.value = undefined;
  };
  useEffect(() => cancel, []);

  const save = async (method: SaveMethod): Promise<void> => {
    cancel();
    const { signal } = (running.current = new AbortController());
    state.value = { received: 0, size: file.head.peek()?.size ?? 0 };
    try {
      const request = { type: "read", path: file.path, raw: true } as const;
      const { head, blob } = await readBlob(
        readQueueOf(files),
        request,
        signal,
        (received, { size }) => {
          state.value = { received, size };
        },
      );
      // A browser that has no room for a blob says so only when the blob is read.
      await blob.slice(-1).arrayBuffer();
      if (method === "download" && !installedOnIos()) download(blob, baseName(head.path));
      else share(new File([blob], baseName(head.path), { type: head.mime.split(";")[0] }), blob);
    } catch (error) {
      if (!signal.aborted) toast(`The file was not saved. ${messageOf(error)}`);
    }
    if (!signal.aborted) state.value = undefined;
  };
  const Bar = useRef(() =>
    state.value ? <TransferProgress {...state.value} onCancel={cancel} /> : null,
  ).current;
  return { start: (method) => void save(method), progress: <Bar /> };
}

function download(blob: Blob, name: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), URL_LIFE_MS);
}

/** The share sheet opens only soon after a tap, so after a long transfer this asks for another. */
function share(file: File, blob: Blob): void {
  const explainFailure = (): void =>
    installedOnIos()
      ? toast("The file was not saved: iOS doesn't share such files. Open it in Safari.")
      : toast("This browser doesn't share such files.", {
          label: "Download",
          run: () => download(blob, file.name),
        });
  // The person has closed the sheet, or it is open already.
  const harmless = ["AbortError", "InvalidStateError"];
  const openShareSheet = (): void =>
    void navigator
      .share({ files: [file] })
      .catch(({ name }: Error) => harmless.includes(name) || explainFailure());
  if (!navigator.canShare({ files: [file] })) explainFailure();
  else if (navigator.userActivation.isActive) openShareSheet();
  else toast("The file is ready.", { label: "Share", run: openShareSheet });
}
