/** A paste that waits for the program to read. If it is cut short, the person is told. */

import { signal } from "@preact/signals";
import { beginWork } from "../../platform/unfinished";
import type { AttachmentHost } from "../../model/terminal/reconnecting-attachment";

type Reason = Parameters<AttachmentHost["pasteCut"]>[0] | "closed";

const NOTES: Record<Reason, string> = {
  discarded: "The rest of your paste was dropped.",
  stuck:
    "The rest of your paste was dropped. Your key still waits behind the start of it, since this session runs an older Transom.",
  exited: "The session ended before it had read all of your paste.",
  disconnected: "The connection broke during your paste. The rest of it was not sent.",
  closed: "The page was closed or reloaded during your paste. The rest of it was not sent.",
};

/** Tracks whether a paste is waiting, and keeps the page from updating meanwhile. */
export class HeldPaste {
  readonly waiting = signal(false);
  /** One for each attachment that holds input back. */
  readonly #holds: (() => void)[] = [];

  constructor(private readonly leaveNote: (text: string) => void) {}

  /** An attachment has begun, or ceased, to hold input back. */
  holding(held: boolean): void {
    if (held) this.#hold();
    else this.#holds.pop()?.();
    this.waiting.value = this.#holds.length > 0;
  }

  /** Tells the user why the rest of the paste was not sent. */
  cut(why: Reason): void {
    this.leaveNote(NOTES[why]);
  }

  #hold(): void {
    const endWork = beginWork();
    const closed = (): void => this.cut("closed");
    addEventListener("pagehide", closed);
    this.#holds.push(() => {
      endWork();
      removeEventListener("pagehide", closed);
    });
  }
}
