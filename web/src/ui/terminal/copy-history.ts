/** Copies all of a session's text, of which the browser holds only a part. */

import { readText } from "../../client/history";
import type { ReconnectingAttachment } from "../../model/terminal/reconnecting-attachment";
import { NOT_COPIED, copyText, toast, toastError, writeClipboard } from "../toast";

/** Call it within a tap or a key press. `shownText` is copied if the rest is out of reach. */
export async function copyHistory(
  attachment: ReconnectingAttachment,
  shownText: string,
): Promise<void> {
  const channel = attachment.historyChannel.peek();
  if (!channel) {
    const why = whyPartial(attachment);
    if (!why) return copyText(shownText);
    const copied = await writeClipboard(shownText);
    return toast(copied ? `Only part of the history was copied, because ${why}.` : NOT_COPIED);
  }

  toast("Copying…");
  const reading = readText(channel, attachment.id);
  // Safari allows a write only if it begins within the tap, so the text is given as a promise.
  const blob = reading.then((text) => new Blob([text], { type: "text/plain" }));
  const item = new ClipboardItem({ "text/plain": blob });
  const [read, written] = await Promise.allSettled([
    reading,
    navigator.clipboard.write([item]),
    blob,
  ]);
  if (read.status === "rejected") toastError(read.reason);
  else if (written.status === "fulfilled") toast("Copied");
  else toast("The history is ready to copy.", { label: "Copy", run: () => copyText(read.value) });
}

/** Why the terminal that is shown lacks some of the text, if it does. */
function whyPartial({ paged, screen }: ReconnectingAttachment): string | undefined {
  const { omitted, terminal } = screen.peek();
  if (paged.peek()) return "there is no connection";
  if (terminal.buffer.active.type !== "normal") return "a full-screen program hides the rest";
  return omitted > 0 ? "the rest has not arrived yet" : undefined;
}
