/** What can be done with any file: save it, share it, copy from it. */

import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "../../../ui/Icon";
import { Sheet } from "../../../ui/Sheet";
import { copyText, toast } from "../../../ui/toast";
import { messageOf } from "../../../protocol/errors";
import { baseName, directoryOf, formatSize, visible } from "../../../model/paths/names";
import type { OpenFile } from "./open-file";
import { readsOf } from "../../../client/files/reads";
import { charsetOf, readWhole } from "../../../client/files/blobs";
import { Progress, usePage } from "../page-parts";

type Way = "download" | "share";

/** Long enough for a browser that first asks where to save. */
const URL_LIFE_MS = 120_000;

/** There a download can open a preview that has no way back. The share sheet has Save to Files. */
const installedOnIos = (): boolean =>
  "standalone" in navigator && navigator.standalone === true && navigator.maxTouchPoints > 0;

interface Props {
  file: OpenFile;
  onSave: (way: Way) => void;
  onClose: () => void;
}

export function FileMenu({ file, onSave, onClose }: Props): JSX.Element {
  const { reader } = usePage();
  const head = file.head.value;
  const path = head?.path ?? file.path;
  const { start, end, size } = file.text.extent.value;
  const isText = file.content.value?.kind === "text";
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
    formatSize(Math.max(head.size, size)),
    isText ? charsetOf(head).toUpperCase() : head.mime,
    new Date(head.mtime * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
  ];
  return (
    <Sheet title={visible(baseName(path))} onClose={onClose}>
      <div class="reader-facts small muted">
        <p class="mono">{visible(path)}</p>
        <p>{facts?.join(" · ")}</p>
      </div>
      <div class="menu">
        {head && !installedOnIos() && item("download", "Download", () => onSave("download"))}
        {head &&
          "canShare" in navigator &&
          item("share", installedOnIos() ? "Save or share" : "Share", () => onSave("share"))}
        {isText &&
          item("copy", end - start < size ? "Copy the part that is shown" : "Copy all text", () =>
            copyText(file.text.buffer.toString()),
          )}
        {item("copy", "Copy path", () => copyText(path))}
        {item("folder", "Show its folder", () =>
          reader.open({ kind: "directory", path: directoryOf(path) }),
        )}
      </div>
    </Sheet>
  );
}

/** One transfer at a time, which ends with the page. */
export function useSaving(file: OpenFile): { start: (way: Way) => void; progress: JSX.Element } {
  const { files } = usePage().reader.source;
  const state = useSignal<{ received: number; size: number } | undefined>(undefined);
  const running = useRef<AbortController>();
  const cancel = (): void => {
    running.current?.abort();
    state.value = undefined;
  };
  useEffect(() => cancel, []);

  const save = async (way: Way): Promise<void> => {
    cancel();
    const { signal } = (running.current = new AbortController());
    state.value = { received: 0, size: file.head.peek()?.size ?? 0 };
    try {
      const request = { type: "read", path: file.path, raw: true } as const;
      const { head, blob } = await readWhole(
        readsOf(files),
        request,
        signal,
        (received, { size }) => {
          state.value = { received, size };
        },
      );
      // A browser that has no room for a blob says so only when the blob is read.
      await blob.slice(-1).arrayBuffer();
      if (way === "download" && !installedOnIos()) download(blob, baseName(head.path));
      else share(new File([blob], baseName(head.path), { type: head.mime.split(";")[0] }), blob);
    } catch (error) {
      if (!signal.aborted) toast(`The file was not saved. ${messageOf(error)}`);
    }
    if (!signal.aborted) state.value = undefined;
  };
  const Bar = useRef(() =>
    state.value ? <Progress {...state.value} onCancel={cancel} /> : null,
  ).current;
  return { start: (way) => void save(way), progress: <Bar /> };
}

function download(blob: Blob, name: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), URL_LIFE_MS);
}

/** Sharing needs a recent tap, which a long transfer outlasts. */
function share(file: File, blob: Blob): void {
  const instead = (): void =>
    installedOnIos()
      ? toast("The file was not saved: iOS doesn't share such files. Open it in Safari.")
      : toast("This browser doesn't share such files.", {
          label: "Download",
          run: () => download(blob, file.name),
        });
  // The person has closed the sheet, or it is open already.
  const harmless = ["AbortError", "InvalidStateError"];
  const offer = (): void =>
    void navigator
      .share({ files: [file] })
      .catch(({ name }: Error) => harmless.includes(name) || instead());
  if (!navigator.canShare({ files: [file] })) instead();
  else if (navigator.userActivation.isActive) offer();
  else toast("The file is ready.", { label: "Share", run: offer });
}
