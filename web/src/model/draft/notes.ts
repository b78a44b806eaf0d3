/** The notes above the message box: what a message waits for, and what became of it. */

import * as limits from "../../protocol/generated/limits";
import type { DeliveryResult } from "./delivery";

/** A note that stays until it is dismissed or outdated. */
export interface Note {
  text: string;
  /**
   * Set for the outcomes that get special treatment. `key` and `command` are shown quietly,
   * `blocked` scrolls to the program's question, and `unconfirmed` has a button that presses Enter.
   */
  kind?: "key" | "command" | "blocked" | "unconfirmed";
  /** The length of the text, at the start of the box, that was typed without Enter. */
  typed?: number;
}

/** What a message that was sent, or withdrawn, is waiting for. */
export type WaitReason = "upload" | "connection" | "confirmation" | "program" | "outcome";

/** What is shown while a message waits. */
export const WAIT_NOTES: Record<WaitReason, string> = {
  upload: "Will be sent when the upload is done.",
  connection: "Will be sent when the connection is back, unless the session has moved on by then.",
  confirmation:
    "The connection broke before the message was confirmed. Waiting for it to come back.",
  program: "Waiting for the program to read the message.",
  outcome: "A message that you took back had already left. Waiting to hear what became of it.",
};

/** Why the app itself did not send a message. */
export const NOTES = {
  tooLong: `Not sent: a message may hold at most ${limits.SUBMIT_TEXT >> 10} KiB.`,
  blank: "Not sent: the message holds only blank lines. Empty the box to press Enter.",
  edited: "Not sent: you changed the message while it waited.",
  cancelled: "Cancelled. Nothing was sent.",
  uploadFailed: "Not sent: a file did not arrive. Retry it or remove it, then send again.",
  uploadRemoved: "Not sent: you removed one of its files.",
  stillUploading: "Not sent: a file is still uploading. Send again when it has arrived.",
  offline: "Not sent: there is no connection. Send again when it is back.",
  blockedByCard: "Not sent: the agent is asking a question. Answer it in its card first.",
  blockedUnseen: "Not sent: the agent is asking a question. Answer it in the terminal first.",
  blockedNoMore: "Not sent: the agent was asking a question. That has closed, so send again.",
  reviewQuoted:
    "Not sent: there may be no agent here. The message is now quoted, so that a shell at its prompt won’t run the file’s lines. Send again if this is the right place.",
  secretForgotten: "Not sent: a password is not kept across a reload.",
};

/** The notes for the outcomes in which nothing was typed. */
const UNTYPED: Partial<Record<DeliveryResult["outcome"], string>> = {
  withdrawn: NOTES.cancelled,
  blocked:
    "Not sent: the program is asking for a permission or a choice. Answer its question above with the keys, or with a message of one character.",
  changed: "Not sent: the screen changed while the message waited. Look at it, then send again.",
  stale: "Not sent: the message waited too long. Look at the screen, then send again.",
  held: "Not sent: the message would have had to wait for the connection. Look at the screen, then send again.",
};

/** A program without bracketed paste gets a message line by line, each with its own Enter. */
const EARLIER_LINES = "Earlier lines may already have been entered.";
const USE_KEYS = "Answer a question or a menu with the keys.";

const hasLines = (text: string): boolean => /[\r\n]/.test(text.replace(/[\r\n]+$/, ""));

/** Whether it is certain that none of the message reached the program. */
export const nothingTyped = ({ outcome }: DeliveryResult): boolean =>
  outcome in UNTYPED || outcome === "refused";

/** Whether the note tells of no trouble. Such a note goes with the next edit. */
export const isQuiet = (note?: Note): boolean => note?.kind === "key" || note?.kind === "command";

/** An agent's own command, except those whose effect the conversation shows. */
const AGENT_COMMAND = /^\/(?!(?:clear|compact|exit|new|quit)\b)[\w:-]+\s*$/;

/** Like `noteOn`, for a message that was sent while the terminal was hidden. */
export function noteOnUnseen(result: DeliveryResult, text: string): Note | undefined {
  if (result.outcome === "blocked") return { kind: "blocked", text: NOTES.blockedUnseen };
  if (result.outcome !== "delivered" || !AGENT_COMMAND.test(text)) return noteOn(result, text);
  return { kind: "command", text: `If ${text.trim()} opens a menu, that is in the terminal.` };
}

/** The note on the result of sending `text`. A delivered message needs none. */
export function noteOn({ outcome, reason = "" }: DeliveryResult, text: string): Note | undefined {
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
    case "discarded": {
      const rest = hasLines(text) ? EARLIER_LINES : "Some of the text may have been typed.";
      return { text: `Stopped before Enter. ${rest}` };
    }
    default:
      // Enter by hand could finish only one of several lines, so the note has no button for it.
      if (hasLines(text)) {
        return {
          text: `The program didn’t show some of the text, so Enter was not pressed after it. ${EARLIER_LINES} ${USE_KEYS} Sending again types all of it again.`,
        };
      }
      return {
        kind: "unconfirmed",
        typed: text.length,
        text: `The text was typed but not shown, so Enter was not pressed. ${USE_KEYS} Sending again types it again.`,
      };
  }
}

/**
 * What is left of a note once the user has typed in the terminal. That key may have answered the
 * program's question, and Enter could now answer something else, so its button is removed.
 */
export function noteAfterKey(note?: Note): Note | undefined {
  if (note?.kind === "unconfirmed") return { ...note, kind: undefined };
  return note?.kind ? undefined : note;
}

/**
 * What is left of a note once the text has changed from `before` to `after`. The note on text that
 * got no Enter loses its button at any edit, and disappears when that text does.
 */
export function noteAfterEdit(
  note: Note | undefined,
  before: string,
  after: string,
): Note | undefined {
  if (note?.typed === undefined) return isQuiet(note) ? undefined : note;
  if (!after.startsWith(before.slice(0, note.typed))) return undefined;
  return note.kind ? { ...note, kind: undefined } : note;
}

/** For a message that was withdrawn after a copy had left. `text` is empty if it is a secret. */
export function noteOnWithdrawn(result: DeliveryResult, text: string): Note {
  const start = [...text.replace(/\s+/g, " ").trim()];
  const quoted = `“${start.slice(0, 40).join("")}${start.length > 40 ? "…" : ""}”`;
  const name = start.length > 0 ? quoted : "The message";
  if (nothingTyped(result)) return { text: `${name} was taken back in time. It was not sent.` };
  if (result.outcome === "delivered" || result.outcome === "key") {
    return { text: `Too late to take it back. ${name} was sent.` };
  }
  const rest = hasLines(text) ? EARLIER_LINES : "Some or all of it may have been typed.";
  return result.outcome === "unknown"
    ? { text: `${name} had already left, and may have been sent. Look at the screen.` }
    : { text: `${name} was stopped before Enter. ${rest}` };
}

/** The note on uploads that ended with their tab. */
export const noteOnLostUploads = (names: string[]): string =>
  `The page was closed or reloaded before ${names.join(", ")} had arrived. Attach ${names.length > 1 ? "them" : "it"} again.`;
