/** What the message box says about a message. Needs no DOM. */

import type { Result } from "./delivery";

export interface Note {
  text: string;
  /** What it is about, where the box treats that specially. */
  kind?: "key" | "blocked" | "unconfirmed";
}

/** What a message that was sent, or withdrawn, is waiting for. */
export type Wait = "upload" | "connection" | "confirmation" | "program" | "outcome";

export const WAITS: Record<Wait, string> = {
  upload: "Will be sent when the upload is done.",
  connection: "Will be sent when the connection is back, unless the session has moved on by then.",
  confirmation:
    "The connection broke before the message was confirmed. Waiting for it to come back.",
  program: "Waiting for the program to read the message.",
  outcome: "A message that you took back had already left. Waiting to hear what became of it.",
};

export const NOTES = {
  tooLong: "Not sent: a message may hold at most 256 KiB.",
  edited: "Not sent: you changed the message while it waited.",
  cancelled: "Cancelled. Nothing was sent.",
  uploadFailed: "Not sent: a file did not arrive. Retry it or remove it, then send again.",
  uploadRemoved: "Not sent: you removed one of its files.",
  stillUploading: "Not sent: a file is still uploading. Send again when it has arrived.",
  offline: "Not sent: there is no connection. Send again when it is back.",
  secretForgotten: "Not sent: a password is not kept across a reload.",
};

const UNTYPED: Partial<Record<Result["outcome"], string>> = {
  withdrawn: NOTES.cancelled,
  blocked:
    "Not sent: the program is asking for a permission. Answer its question above with the keys, or with a message of one character.",
  changed: "Not sent: the screen changed while the message waited. Look at it, then send again.",
  stale: "Not sent: the message waited too long. Look at the screen, then send again.",
  held: "Not sent: the message had to wait. Look at the screen, then send again.",
};

export const nothingTyped = ({ outcome }: Result): boolean =>
  outcome in UNTYPED || outcome === "refused";

/** A delivered message needs no note. */
export function noteOn({ outcome, reason = "" }: Result): Note | undefined {
  const untyped = UNTYPED[outcome];
  if (untyped) return { text: untyped, kind: outcome === "blocked" ? outcome : undefined };
  switch (outcome) {
    case "delivered":
      return undefined;
    case "key":
      return { kind: "key", text: "Sent as one key, without Enter." };
    case "refused":
      return { text: reason.startsWith("Not sent") ? reason : `Not sent. ${reason}` };
    case "unknown":
      return {
        text: `The message may or may not have arrived. ${reason || "Look at the screen."}`,
      };
    case "discarded":
      return { text: "Stopped before Enter. Some of the text may have been typed." };
    default:
      return {
        kind: "unconfirmed",
        text: "The text was typed, but the program didn’t show it, so Enter was not pressed. Sending again types it again.",
      };
  }
}

/** For a message that was withdrawn after a copy had left. `text` is empty if it is a secret. */
export function noteOnWithdrawn(result: Result, text: string): Note {
  const start = [...text.replace(/\s+/g, " ").trim()];
  const quoted = `“${start.slice(0, 40).join("")}${start.length > 40 ? "…" : ""}”`;
  const name = start.length > 0 ? quoted : "The message";
  if (nothingTyped(result)) return { text: `${name} was taken back in time. It was not sent.` };
  if (result.outcome === "delivered" || result.outcome === "key") {
    return { text: `Too late to take it back. ${name} was sent.` };
  }
  return result.outcome === "unknown"
    ? { text: `${name} had already left, and may have been sent. Look at the screen.` }
    : { text: `${name} was stopped before Enter. Some or all of it may have been typed.` };
}

export const noteOnLostUploads = (names: string[]): string =>
  `The page was closed or reloaded before ${names.join(", ")} had arrived. Attach ${names.length > 1 ? "them" : "it"} again.`;
