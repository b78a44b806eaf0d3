/** Whether the user is looking at a session. The daemon sends no push about one that is watched. */

import { signal } from "@preact/signals";
import { pageVisible } from "../platform/visibility";

/** The pages set these, and the session's attachment follows them. */
export class Presence {
  /** The session's page is the one that this tab shows. */
  readonly shown = signal(false);
  /** The reader hides the terminal, so the user would not see the program ask a question. */
  readonly covered = signal(false);

  /** Whether the terminal should stay up to date. A covered one does: it is one tap away. */
  get wantsOutput(): boolean {
    return this.shown.value && pageVisible.value;
  }
}
