/**
 * A draft's record in storage, which all tabs share. Needs no DOM.
 *
 * A tab that is sending the message or uploading for it holds a lock. When the record names such
 * work and no tab holds the lock, its tab has been closed or reloaded.
 */

import { afterWork, beginWork } from "../../platform/unfinished";
import { followOtherTabs, load, machineKey, save } from "../../platform/storage/local";
import type { Outgoing } from "./delivery";
import type { Note, WaitReason } from "./notes";

/** A tab's last write can reach the others after the news that it has let go of the lock. */
const HANDOVER_MS = 300;

export interface DraftRecord {
  text: string;
  note?: Note;
  sending?: Outgoing;
  /** What `sending` waits for, in the tab that is sending it. */
  wait?: WaitReason;
  withdrawn?: Outgoing;
  /** The names of files that have not arrived. */
  uploads?: string[];
  /** A message whose outcome is unknown. Sending the same text again reuses its id. */
  unconfirmed?: { submitId: string; text: string };
}

export const draftKey = (machineId: string, sessionId: string): string =>
  machineKey(machineId, `draft.${sessionId}`);

export class DraftStore {
  /** The record as this tab last read or wrote it, as JSON. */
  #known?: string;
  #endWork?: () => void;
  #awaitingHandover = false;
  readonly #stopFollowing: () => void;

  constructor(
    private readonly key: string,
    onWrittenElsewhere: () => void,
  ) {
    this.#stopFollowing = followOtherTabs(key, onWrittenElsewhere);
  }

  /** The record, unless this tab knows it already. */
  readIfChanged(): DraftRecord | undefined {
    const [stored, known] = [this.#load(), this.#known];
    this.#known = JSON.stringify(stored);
    return this.#known === known ? undefined : stored;
  }

  write(stored: DraftRecord): void {
    const [sending, withdrawn] = [stored.sending, stored.withdrawn].map(withoutSecret);
    // If storage is full, the older record must go too: it may hold a message since withdrawn.
    const saved =
      Object.values(stored).some(Boolean) && save(this.key, { ...stored, sending, withdrawn });
    if (!saved) save(this.key, undefined);
    this.#known = JSON.stringify(this.#load());
  }

  holdLock(held: boolean): void {
    if (held) this.#endWork ??= beginWork(this.key);
    else {
      this.#endWork?.();
      this.#endWork = undefined;
    }
  }

  /** Calls back once the lock is free. If the record then changes, some tab is still at work. */
  awaitHandover(then: (abandoned: boolean) => void): void {
    if (this.#awaitingHandover) return;
    this.#awaitingHandover = true;
    afterWork(this.key, () => {
      const before = JSON.stringify(this.#load());
      setTimeout(() => {
        this.#awaitingHandover = false;
        then(JSON.stringify(this.#load()) === before);
      }, HANDOVER_MS);
    });
  }

  close(): void {
    this.#stopFollowing();
    this.holdLock(false);
  }

  #load(): DraftRecord {
    return load<DraftRecord>(this.key, { text: "" });
  }
}

/** The id is enough to ask for the outcome, though the request must still carry some text. */
const withoutSecret = (message?: Outgoing): Outgoing | undefined =>
  message?.secret ? { ...message, text: "(not kept)" } : message;

/** Deletes a session's draft from storage, without loading it. */
export function deleteStoredDraft(machineId: string, sessionId: string): void {
  save(draftKey(machineId, sessionId), undefined);
}
