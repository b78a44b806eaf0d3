/**
 * A session's message box. Needs no DOM.
 *
 * The text stays in the box until the session has taken it, and what waits to be sent is always
 * what the box shows: an edit withdraws it. All of this is stored, so it outlasts a reload and
 * every tab shows the same. A message is sent by the tab in which Send was tapped, but any tab can
 * withdraw it, so each change starts from what is stored.
 */

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { Machine } from "../../client/machine";
import { toHex, utf8 } from "../../protocol/bytes";
import { until } from "../../platform/until";
import { Delivery, type Outgoing, type Result, checksMessages } from "./delivery";
import { DraftStore, type Stored, draftKey } from "./store";
import { rememberSent } from "./history";
import {
  NOTES,
  type Note,
  type Wait,
  noteAfterEdit,
  noteAfterKey,
  noteOn,
  noteOnLostUploads,
  noteOnWithdrawn,
  nothingTyped,
} from "./notes";
import { withPath } from "./parts";
import { keepsPassword } from "./password";

const MESSAGE_LIMIT = 256 << 10;
/** Send changes its meaning when an outcome arrives, so a tap just then was meant for the old one. */
const SETTLING_MS = 600;

/** What the person saw on tapping Send. */
export interface Sight {
  /** The output offset that the screen had reached. */
  seen?: number;
  /** False while the screen is an old one that has not caught up. */
  live: boolean;
  passwordPrompt: boolean;
}

export class Draft {
  readonly text = signal("");
  readonly note = signal<Note | undefined>(undefined);
  /** The files that this tab is uploading for the message. */
  readonly files = signal<{ name: string; failed: boolean }[]>([]);
  readonly settling = signal(false);
  readonly wait = computed(() => this.#waitsFor());

  /** The message that this tab is sending. */
  readonly #sending = signal<Delivery | undefined>(undefined);
  /** What another tab is sending or uploading, or was until it was closed or reloaded. */
  readonly #elsewhere = signal<Pick<Stored, "sending" | "wait" | "uploads">>({});
  /** One that was taken back after a copy had left. The next message waits for its outcome. */
  readonly #withdrawn = signal<Delivery | undefined>(undefined);
  #store: DraftStore;
  #unconfirmed: Stored["unconfirmed"];
  #storedWait?: Wait;
  #secret = false;
  #settled?: ReturnType<typeof setTimeout>;
  #disposed = false;
  readonly #stopWatching: () => void;

  constructor(
    readonly machine: Pick<Machine, "id" | "connection" | "welcome" | "sessions">,
    private sessionId: string,
  ) {
    this.#store = this.#openStore();
    this.#refresh();
    // Only this tab knows what its message waits for, and the others show it.
    this.#stopWatching = effect(() => {
      if (this.#sending.value && this.wait.value !== this.#storedWait) this.#change(() => {});
    });
  }

  get sending(): boolean {
    return this.#outgoing !== undefined;
  }

  /** What is typed at a password prompt is not stored. */
  edit(text: string, passwordPrompt = false): void {
    this.#change(() => {
      const [before, sent] = [this.text.value, this.#outgoing?.text];
      const staysSecret = this.#secret && keepsPassword(before, text);
      this.#secret = text !== "" && (passwordPrompt || staysSecret);
      this.text.value = text;
      this.settling.value = false;
      if (!text) this.#unconfirmed = undefined;
      this.note.value = noteAfterEdit(this.note.value, before, text);
      const changed = sent !== undefined && (this.wait.value || !text.startsWith(sent));
      if (changed && text !== sent) this.#withdraw(NOTES.edited);
    });
  }

  send({ seen, live, passwordPrompt }: Sight): void {
    const text = this.text.peek();
    this.#change(() => {
      // If another tab has just changed the text, this tap was not meant for it.
      if (this.sending || this.settling.value || this.text.value !== text) return;
      this.#secret ||= passwordPrompt;
      const obstacle = this.#obstacle();
      this.note.value = obstacle ? { text: obstacle } : undefined;
      if (obstacle) return;
      const submitId =
        this.#unconfirmed?.text === text
          ? this.#unconfirmed.submitId
          : toHex(crypto.getRandomValues(new Uint8Array(12)));
      const foreground = this.#foreground;
      this.#unconfirmed = undefined;
      const message = { submitId, text, foreground, seen, at: Date.now(), secret: this.#secret };
      void this.#deliver(message, !live);
    });
  }

  /** Withdraws the message that waits. If that has been done, stops asking what became of it. */
  cancel(): void {
    this.#change(() => {
      const withdrawn = this.#withdrawn.value;
      if (this.sending) this.#withdraw(NOTES.cancelled);
      else if (withdrawn) this.#conclude(withdrawn, { outcome: "unknown" });
    });
  }

  /** Shows a note, or with no text takes it away. */
  tell(text?: string): void {
    this.#change(() => (this.note.value = text === undefined ? undefined : { text }));
  }

  /** A key has gone to the session, past the box. */
  keyPressed(): void {
    if (!this.note.peek()?.kind) return;
    this.#change(() => (this.note.value = noteAfterKey(this.note.value)));
  }

  /** The person presses Enter for the text that the program didn't show, so it leaves the box. */
  enteredByHand(): void {
    this.edit(this.text.peek().slice(this.note.peek()?.typed));
    this.tell();
  }

  /** Takes the state of the uploads, with the path of one that has just arrived. */
  uploading(files: { name: string; failed: boolean }[], arrived?: string): void {
    this.#change(() => {
      const waiting = this.wait.value === "upload" ? this.#sending.value?.message : undefined;
      const fewer = files.length < this.files.value.length;
      this.files.value = files;
      if (arrived) {
        const before = this.text.value;
        this.text.value = withPath(before, arrived, this.#foreground);
        this.note.value = noteAfterEdit(this.note.value, before, this.text.value);
      }
      if (!waiting) {
        if (this.wait.value && files.length > 0) this.#withdraw(NOTES.edited);
      } else if (arrived) waiting.text = this.text.value;
      else if (files.some(({ failed }) => failed)) this.#withdraw(NOTES.uploadFailed);
      else if (fewer) this.#withdraw(NOTES.uploadRemoved);
    });
  }

  /** Becomes the draft of the session that a restart has put in this one's place. */
  moveTo(sessionId: string): void {
    this.#change(() => {
      this.#withdraw(NOTES.cancelled);
      this.#store.write({ text: "" });
      this.#store.close();
      this.#unconfirmed = this.#withdrawn.value = this.note.value = undefined;
      this.#elsewhere.value = {};
      this.sessionId = sessionId;
      this.#store = this.#openStore();
    });
  }

  /** Sends and stores nothing more. */
  dispose(): void {
    this.#disposed = true;
    this.#stopWatching();
    this.#sending.peek()?.withdraw();
    this.#store.close();
  }

  get #outgoing(): Outgoing | undefined {
    return this.#sending.value?.message ?? this.#elsewhere.value.sending;
  }

  get #foreground(): string {
    return this.machine.sessions.peek()?.find(({ id }) => id === this.sessionId)?.foreground ?? "";
  }

  #waitsFor(): Wait | undefined {
    const [sending, elsewhere] = [this.#sending.value, this.#elsewhere.value];
    if (!sending) return elsewhere.sending ? elsewhere.wait : this.#withdrawn.value && "outcome";
    if (this.files.value.length > 0 && !sending.message.left) return "upload";
    if (this.machine.connection.state.value !== "online") {
      return sending.message.left ? "confirmation" : "connection";
    }
    if (this.#withdrawn.value) return "outcome";
    return sending.slow.value ? "program" : undefined;
  }

  #obstacle(): string | undefined {
    const [text, files] = [this.text.value, this.files.value];
    if (utf8(text).length > MESSAGE_LIMIT) return NOTES.tooLong;
    if (files.some(({ failed }) => failed)) return NOTES.uploadFailed;
    if (this.#elsewhere.value.uploads) return NOTES.stillUploading;
    // A space by itself is a key, which ticks an item in many menus.
    if (files.length === 0 && !text.trim() && text.includes("\n")) return NOTES.blank;
    // An older daemon would type a late message whatever is on the screen by then.
    if (checksMessages(this.machine) !== false) return undefined;
    if (files.length > 0) return NOTES.stillUploading;
    return this.machine.connection.state.value === "online" ? undefined : NOTES.offline;
  }

  #newDelivery(message: Outgoing): Delivery {
    return new Delivery(this.machine, this.sessionId, message, (step) => this.#change(step));
  }

  async #deliver(message: Outgoing, late: boolean): Promise<void> {
    const delivery = (this.#sending.value = this.#newDelivery(message));
    const mayLeave = (): boolean => !this.#withdrawn.value && this.files.value.length === 0;
    if (!mayLeave()) {
      late = true;
      await until(() => mayLeave() || this.#sending.value !== delivery);
    }
    const result = await delivery.run(late);
    this.#change(() => this.#conclude(delivery, result));
  }

  /** `why` is said if no copy has left. Otherwise the outcome will say what is so. */
  #withdraw(why: string): void {
    const [message, delivery] = [this.#outgoing, this.#sending.value];
    if (!message) return;
    delivery?.withdraw();
    this.#sending.value = undefined;
    this.#elsewhere.value = { uploads: this.#elsewhere.value.uploads };
    if (!message.left) this.note.value = { text: why };
    else if (delivery) this.#withdrawn.value = delivery;
    else this.#askAfter(message);
  }

  /** Any number of tabs may ask what became of a withdrawn message, since asking types nothing. */
  #askAfter(withdrawn: Outgoing): void {
    const delivery = (this.#withdrawn.value = this.#newDelivery(withdrawn));
    delivery.withdraw();
    void delivery.run(true).then((result) => this.#change(() => this.#conclude(delivery, result)));
  }

  #conclude(delivery: Delivery, result: Result): void {
    const withdrawn = delivery === this.#withdrawn.value;
    if (!withdrawn && delivery !== this.#sending.value) return;
    const { submitId, text, secret } = delivery.message;
    if (withdrawn) {
      this.#withdrawn.value = undefined;
      this.#reportWithdrawn(result, secret ? "" : text);
    } else {
      this.#sending.value = undefined;
      this.note.value = noteOn(result, text);
    }
    if (result.outcome === "unknown" && !secret) this.#unconfirmed = { submitId, text };
    if (result.outcome === "delivered" && !secret) rememberSent(this.machine.id, text);
    // What was typed while the message was on its way is the start of the next.
    const now = this.text.value;
    const taken = result.outcome === "delivered" || result.outcome === "key";
    if (taken && (withdrawn ? now === text : now.startsWith(text))) {
      this.text.value = now.slice(text.length);
      this.#secret &&= now !== text;
    }
    if (now === text) this.#settle();
  }

  /** A correction that waits was written in the belief that the first message had been stopped. */
  #reportWithdrawn(result: Result, text: string): void {
    const note = noteOnWithdrawn(result, text);
    if (!this.sending) this.note.value = note;
    else if (!nothingTyped(result)) this.#withdraw(`${note.text} The new text was not sent.`);
  }

  #settle(): void {
    this.settling.value = true;
    clearTimeout(this.#settled);
    this.#settled = setTimeout(() => (this.settling.value = false), SETTLING_MS);
  }

  #openStore(): DraftStore {
    return new DraftStore(draftKey(this.machine.id, this.sessionId), () => this.#refresh());
  }

  /** Every change of state goes through here: it starts from the record, and ends in it. */
  #change(step: () => void): void {
    if (this.#disposed) return;
    atomically(() => {
      this.#refresh();
      step();
      // More may be typed while a message is on its way, but not once it is shown as waiting.
      const differs = this.#sending.value && this.#sending.value.message.text !== this.text.value;
      if (differs && this.wait.value) this.#withdraw(NOTES.edited);
      this.#store.write(this.#record());
      this.#storedWait = this.wait.value;
      this.#updateLock();
    });
  }

  #record(): Stored {
    const names = this.files.value.map(({ name }) => name);
    const uploads = [...names, ...(this.#elsewhere.value.uploads ?? [])];
    return {
      text: this.#secret ? "" : this.text.value,
      // A note on a secret would outlast the text that it speaks of.
      note: this.#secret ? undefined : this.note.value,
      sending: this.#outgoing,
      wait: this.#outgoing && this.wait.value,
      withdrawn: this.#withdrawn.value?.message,
      uploads: uploads.length > 0 ? uploads : undefined,
      unconfirmed: this.#unconfirmed,
    };
  }

  /** Takes in what another tab, or the page before a reload, has stored. */
  #refresh(): void {
    const stored = this.#disposed ? undefined : this.#store.readIfChanged();
    if (!stored) return;
    atomically(() => {
      const { text, note, sending, wait, withdrawn } = stored;
      // Other tabs see an empty box in place of a password.
      this.#secret &&= text === "";
      if (!this.#secret) this.text.value = text;
      if (!this.#secret || note) this.note.value = note;
      this.#unconfirmed = stored.unconfirmed;

      if (!withdrawn) this.#withdrawn.value = undefined;
      const own = this.#sending.value?.message;
      if (own && own.submitId !== sending?.submitId) this.#withdraw(note?.text ?? NOTES.edited);
      if (withdrawn && withdrawn.submitId !== this.#withdrawn.value?.message.submitId) {
        this.#askAfter(withdrawn);
      }
      const isOwn = (name: string): boolean => this.files.value.some((file) => file.name === name);
      const others = stored.uploads?.filter((name) => !isOwn(name));
      const uploads = others?.length ? others : undefined;
      this.#elsewhere.value = this.#sending.value ? { uploads } : { sending, wait, uploads };
      this.#updateLock();
    });
  }

  #updateLock(): void {
    const { sending, uploads } = this.#elsewhere.value;
    const inHand = this.#sending.value ?? this.#withdrawn.value ?? this.files.value[0];
    this.#store.holdLock(inHand !== undefined);
    if (!sending && !uploads) return;
    this.#store.awaitHandover((abandoned) => this.#change(() => abandoned && this.#takeOver()));
  }

  #takeOver(): void {
    const { sending, uploads } = this.#elsewhere.value;
    if (uploads && !sending?.left) {
      this.note.value = { text: `${sending ? "Not sent. " : ""}${noteOnLostUploads(uploads)}` };
    } else if (sending?.secret) this.#withdraw(NOTES.secretForgotten);
    else if (sending) void this.#deliver(sending, true);
    this.#elsewhere.value = {};
  }
}

/** Observers see only the finished state, and a caller that is an effect subscribes to nothing. */
const atomically = (step: () => void): void => batch(() => untracked(step));
