/** A paste that waits for the program to read. If it is cut short, the person is told. */

import { signal } from "@preact/signals";
import { beginWork } from "../../platform/unfinished";
import type { AttachmentHost } from "../../model/terminal/reconnecting-attachment";

type Why = Parameters<AttachmentHost["pasteCut"]>[0] | "closed";

const NOTES: Record<Why, string> = {
  discarded: "The rest of your paste was dropped.",
  stuck:
    "The rest of your paste was dropped. Your key still waits behind the start of it, since this session runs an older Transom.",
  exited: "The session ended before it had read all of your paste.",
  disconnected: "The connection broke during your paste. The rest of it was not sent.",
  closed: "The page was closed or reloaded during your paste. The rest of it was not sent.",
};

export class HeldPaste {
  readonly waiting = signal(false);
  /** One for each attachment that holds input back. */
  readonly #holds: (() => void)[] = [];

  constructor(private readonly tell: (text: string) => void) {}

  holding(held: boolean): void {
    if (held) this.#hold();
    else this.#holds.pop()?.();
    this.waiting.value = this.#holds.length > 0;
  }

  cut(why: Why): void {
    this.tell(NOTES[why]);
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
