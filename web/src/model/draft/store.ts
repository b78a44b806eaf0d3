/**
 * A draft's record in localStorage, which all tabs share.
 *
 * A tab that is sending the message, or uploading a file for it, holds a Web Lock. If the record
 * shows such work and no tab holds the lock, the tab that did it has been closed or reloaded.
 */

import { afterWork, beginWork } from "../../platform/unfinished";
import { followOtherTabs, load, machineKey, save } from "../../platform/storage/local";
import type { Outgoing } from "./delivery";
import type { Note, WaitReason } from "./notes";

/** A closing tab's last write can become visible here only after its lock has been released. */
const HANDOVER_MS = 300;

/** A draft as it is stored. Earlier releases read and write these field names too. */
export interface DraftRecord {
  text: string;
  note?: Note;
  /** The message that is being sent. */
  sending?: Outgoing;
  /** What `sending` waits for, in the tab that is sending it. */
  wait?: WaitReason;
  /** A message that was withdrawn after a copy had left, until its outcome is known. */
  withdrawn?: Outgoing;
  /** The names of the files that are still uploading. */
  uploads?: string[];
  /** A message whose outcome is unknown. Sending the same text again reuses its id. */
  unconfirmed?: { submitId: string; text: string };
}

/** The storage key of a session's draft, which is also the name of its lock. */
export const draftKey = (machineId: string, sessionId: string): string =>
  machineKey(machineId, `draft.${sessionId}`);

/** The storage key of a session's comments, which are a part of its message to be. */
export const commentsKey = (machineId: string, sessionId: string): string =>
  machineKey(machineId, `commentDraft.${sessionId}`);

/** Reads and writes one record, and manages its lock. */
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

  /** The record, if it differs from what this tab last read or wrote. */
  readIfChanged(): DraftRecord | undefined {
    const [stored, known] = [this.#load(), this.#known];
    this.#known = JSON.stringify(stored);
    return this.#known === known ? undefined : stored;
  }

  /** Stores the record without any password in it. An empty record is deleted. */
  write(stored: DraftRecord): void {
    const [sending, withdrawn] = [stored.sending, stored.withdrawn].map(withoutSecret);
    // If the write fails, delete the old record: its message may have been withdrawn since.
    const saved =
      Object.values(stored).some(Boolean) && save(this.key, { ...stored, sending, withdrawn });
    if (!saved) save(this.key, undefined);
    this.#known = JSON.stringify(this.#load());
  }

  /** Takes or releases the lock that says that this tab has work for the draft. */
  holdLock(held: boolean): void {
    if (held) this.#endWork ??= beginWork(this.key);
    else {
      this.#endWork?.();
      this.#endWork = undefined;
    }
  }

  /**
   * Calls `then` shortly after no tab holds the lock any more. `abandoned` is true if the record
   * stayed the same meanwhile, so that no tab is working on it.
   */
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

  /** Stops following other tabs, and releases the lock. */
  close(): void {
    this.#stopFollowing();
    this.holdLock(false);
  }

  #load(): DraftRecord {
    return load<DraftRecord>(this.key, { text: "" });
  }
}

/** Asking for a message's outcome takes only its id, but the request must still carry some text. */
const withoutSecret = (message?: Outgoing): Outgoing | undefined =>
  message?.secret ? { ...message, text: "(not kept)" } : message;

/** Deletes a session's draft and comments from storage, without loading them. */
export function deleteStoredDraft(machineId: string, sessionId: string): void {
  save(draftKey(machineId, sessionId), undefined);
  save(commentsKey(machineId, sessionId), undefined);
}

/** Gives a session's stored comments to the one that a restart has put in its place. */
export function moveStoredComments(machineId: string, from: string, to: string): void {
  const comments = load<unknown>(commentsKey(machineId, from), undefined);
  if (comments && save(commentsKey(machineId, to), comments)) {
    save(commentsKey(machineId, from), undefined);
  }
}
