/**
 * Keeps a draft the same in all tabs, and across a reload.
 *
 * A message is sent by the tab in which Send was tapped, but any tab can withdraw it, and a tab that
 * slept may have missed that. So every change first reads the stored record, and then writes it
 * back. When the tab that was sending is closed, another tab takes its message over.
 */

import { batch, effect, untracked } from "@preact/signals";
import { NOTES, type WaitReason, noteOnLostUploads } from "./notes";
import type { Sender } from "./sender";
import type { DraftState } from "./state";
import { type DraftRecord, DraftStore, draftKey } from "./store";

/** Carries changes between a `DraftState` and its record in storage. */
export class TabSync {
  #store: DraftStore;
  #storedWait?: WaitReason;
  #disposed = false;
  #stopStoringWait?: () => void;

  constructor(
    private readonly state: DraftState,
    private readonly sender: Sender,
  ) {
    this.#store = this.#openStore();
  }

  /** Loads the stored draft. That can already call the sender, which calls `change`. */
  start(): void {
    this.#read();
    // Only the sending tab knows what its message waits for, and the other tabs show that too.
    this.#stopStoringWait = effect(() => {
      const { sending, wait } = this.state;
      if (sending.value && wait.value !== this.#storedWait) this.change(() => {});
    });
  }

  /** Reads the record, runs `step`, and stores the result. Every change of state comes through here. */
  change(step: () => void): void {
    if (this.#disposed) return;
    const { sending, text, wait } = this.state;
    atomically(() => {
      this.#read();
      step();
      // More may be typed while a message is on its way, but not once it is shown as waiting.
      const differs = sending.value && sending.value.message.text !== text.value;
      if (differs && wait.value) this.sender.withdraw(NOTES.edited);
      this.#store.write(this.#toRecord());
      this.#storedWait = wait.value;
      this.#updateLock();
    });
  }

  /** Deletes the record, and stores under another session from now on. Call it inside a change. */
  moveTo(sessionId: string): void {
    this.#store.write({ text: "" });
    this.#store.close();
    this.state.sessionId = sessionId;
    this.#store = this.#openStore();
  }

  /** Reads and stores nothing more. Later changes are ignored. */
  dispose(): void {
    this.#disposed = true;
    this.#stopStoringWait?.();
    this.#store.close();
  }

  #openStore(): DraftStore {
    const { machine, sessionId } = this.state;
    return new DraftStore(draftKey(machine.id, sessionId), () => this.#read());
  }

  #toRecord(): DraftRecord {
    const { state } = this;
    const names = state.files.value.map(({ name }) => name);
    const uploads = [...names, ...(state.otherTab.value.uploads ?? [])];
    return {
      text: state.secret ? "" : state.text.value,
      // After a reload, a note on a secret would speak of text that is no longer there.
      note: state.secret ? undefined : state.note.value,
      sending: state.outgoing,
      wait: state.outgoing && state.wait.value,
      withdrawn: state.withdrawn.value?.message,
      uploads: uploads.length > 0 ? uploads : undefined,
      unconfirmed: state.unconfirmed,
    };
  }

  /** Applies what another tab, or this one before a reload, has stored. */
  #read(): void {
    const record = this.#disposed ? undefined : this.#store.readIfChanged();
    if (!record) return;
    const { state, sender } = this;
    atomically(() => {
      const { text, note, sending, wait, withdrawn } = record;
      // A password is stored as an empty box, so an empty record must not erase it here.
      state.secret &&= text === "";
      if (!state.secret) state.text.value = text;
      if (!state.secret || note) state.note.value = note;
      state.unconfirmed = record.unconfirmed;

      if (!withdrawn) state.withdrawn.value = undefined;
      const own = state.sending.value?.message;
      if (own && own.submitId !== sending?.submitId) sender.withdraw(note?.text ?? NOTES.edited);
      if (withdrawn && withdrawn.submitId !== state.withdrawn.value?.message.submitId) {
        sender.askForOutcome(withdrawn);
      }
      const isOwn = (name: string): boolean => state.files.value.some((file) => file.name === name);
      const others = record.uploads?.filter((name) => !isOwn(name));
      const uploads = others?.length ? others : undefined;
      state.otherTab.value = state.sending.value ? { uploads } : { sending, wait, uploads };
      this.#updateLock();
    });
  }

  /** Holds the lock while this tab has work for the draft, and watches it while another tab has. */
  #updateLock(): void {
    const { sending, withdrawn, files, otherTab } = this.state;
    this.#store.holdLock((sending.value ?? withdrawn.value ?? files.value[0]) !== undefined);
    if (!otherTab.value.sending && !otherTab.value.uploads) return;
    this.#store.awaitHandover((abandoned) => this.change(() => abandoned && this.#takeOver()));
  }

  /** Continues a closed tab's message. Its uploads and its password have gone with that tab. */
  #takeOver(): void {
    const { note, otherTab } = this.state;
    const { sending, uploads } = otherTab.value;
    if (uploads && !sending?.left) {
      note.value = { text: `${sending ? "Not sent. " : ""}${noteOnLostUploads(uploads)}` };
    } else if (sending?.secret) this.sender.withdraw(NOTES.secretForgotten);
    else if (sending) void this.sender.deliver(sending, true);
    otherTab.value = {};
  }
}

/** Observers see only the finished state, and a caller that is an effect subscribes to nothing. */
const atomically = (step: () => void): void => batch(() => untracked(step));
