/**
 * A session's message box. Needs no DOM.
 *
 * The text stays in the box until the session has taken it, and what waits to be sent is always
 * what the box shows: an edit withdraws it. All of this is stored, so it outlasts a reload.
 */

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { Machine } from "../connection/machine";
import { afterWork, beginWork } from "../design/unfinished";
import { toHex, utf8 } from "../protocol/bytes";
import { until } from "../protocol/waiting";
import { load, machineKey, save } from "../storage/local";
import { Delivery, type Outgoing, type Result, checksMessages } from "./delivery";
import { rememberSent } from "./history";
import {
  NOTES,
  type Note,
  type Wait,
  noteOn,
  noteOnLostUploads,
  noteOnWithdrawn,
  nothingTyped,
} from "./notes";
import { withPath } from "./parts";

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

interface Stored {
  text: string;
  note?: Note;
  sending?: Outgoing;
  withdrawn?: Outgoing;
  /** The names of files that have not arrived. */
  uploads?: string[];
  /** A message whose outcome is unknown. Sending the same text again reuses its id. */
  unconfirmed?: { submitId: string; text: string };
}

export const draftKey = (machineId: string, sessionId: string): string =>
  machineKey(machineId, `draft.${sessionId}`);

export class Draft {
  readonly text = signal("");
  readonly note = signal<Note | undefined>(undefined);
  /** The files that are being uploaded for this message. */
  readonly files = signal<{ name: string; failed: boolean }[]>([]);
  readonly settling = signal(false);
  readonly wait = computed(() => this.#waitsFor());

  readonly #sending = signal<Delivery | undefined>(undefined);
  /** One that was taken back after a copy had left. The next message waits for its outcome. */
  readonly #withdrawn = signal<Delivery | undefined>(undefined);
  #unconfirmed: Stored["unconfirmed"];
  #secret = false;
  #settled?: ReturnType<typeof setTimeout>;
  #endWork?: () => void;
  #disposed = false;
  readonly #stopWatching: () => void;

  constructor(
    readonly machine: Pick<Machine, "id" | "line" | "welcome" | "sessions">,
    private sessionId: string,
  ) {
    const stored = this.#load();
    this.#show(stored);
    // Another tab may still be at it. This one takes over when that has finished or is gone.
    if (stored.sending || stored.withdrawn || stored.uploads) {
      afterWork(this.#key, () => {
        const untouched = this.text.peek() === stored.text && !this.#endWork;
        if (untouched && !this.#disposed) this.#resume(this.#load());
      });
    }
    this.#stopWatching = effect(() => {
      // More may be typed while a message is on its way, but not once it is shown as waiting.
      const differs = this.#sending.value?.message.text !== this.text.value;
      if (this.wait.value && differs) untracked(() => this.#withdraw(NOTES.edited));
    });
  }

  get sending(): boolean {
    return this.#sending.value !== undefined;
  }

  /** What is typed at a password prompt is not stored. */
  edit(text: string, passwordPrompt = false): void {
    const sent = this.#sending.peek()?.message.text;
    batch(() => {
      this.#secret = text !== "" && (this.#secret || passwordPrompt);
      this.text.value = text;
      this.settling.value = false;
      if (!text) this.#unconfirmed = undefined;
      if (this.note.peek()?.kind === "key") this.note.value = undefined;
      if (sent !== undefined && !text.startsWith(sent)) this.#withdraw(NOTES.edited);
    });
    this.#save();
  }

  send({ seen, live, passwordPrompt }: Sight): void {
    if (this.sending || this.settling.peek()) return;
    const text = this.text.peek();
    this.#secret ||= passwordPrompt;
    const obstacle = this.#obstacle();
    if (obstacle) return this.tell(obstacle);
    const submitId =
      this.#unconfirmed?.text === text
        ? this.#unconfirmed.submitId
        : toHex(crypto.getRandomValues(new Uint8Array(12)));
    const foreground = this.#foreground;
    this.#unconfirmed = this.note.value = undefined;
    const message = { submitId, text, foreground, seen, at: Date.now(), secret: this.#secret };
    void this.#deliver(message, !live);
  }

  /** Withdraws the message that waits. If that has been done, stops asking what became of it. */
  cancel(): void {
    const withdrawn = this.#withdrawn.peek();
    if (this.sending) this.#withdraw(NOTES.cancelled);
    else if (withdrawn) this.#conclude(withdrawn, { outcome: "unknown" });
  }

  /** Shows a note, or with no text takes it away. */
  tell(text?: string): void {
    this.note.value = text === undefined ? undefined : { text };
    this.#save();
  }

  /** Takes the state of the uploads, with the path of one that has just arrived. */
  uploading(files: { name: string; failed: boolean }[], arrived?: string): void {
    const waiting = this.wait.peek() === "upload" ? this.#sending.peek()?.message : undefined;
    const fewer = files.length < this.files.peek().length;
    batch(() => {
      this.files.value = files;
      if (arrived) this.text.value = withPath(this.text.peek(), arrived, this.#foreground);
      if (!waiting) {
        if (this.wait.peek() && files.length > 0) this.#withdraw(NOTES.edited);
      } else if (arrived) waiting.text = this.text.peek();
      else if (files.some(({ failed }) => failed)) this.#withdraw(NOTES.uploadFailed);
      else if (fewer) this.#withdraw(NOTES.uploadRemoved);
    });
    this.#save();
  }

  /** Becomes the draft of the session that a restart has put in this one's place. */
  moveTo(sessionId: string): void {
    this.#withdraw(NOTES.cancelled);
    save(this.#key, undefined);
    this.#endWork?.();
    this.#endWork = this.#unconfirmed = this.#withdrawn.value = undefined;
    this.sessionId = sessionId;
    this.tell();
  }

  /** Sends and stores nothing more. */
  dispose(): void {
    this.#disposed = true;
    this.#stopWatching();
    this.#sending.peek()?.withdraw();
    this.#endWork?.();
  }

  get #key(): string {
    return draftKey(this.machine.id, this.sessionId);
  }

  get #foreground(): string {
    return this.machine.sessions.peek()?.find(({ id }) => id === this.sessionId)?.foreground ?? "";
  }

  #waitsFor(): Wait | undefined {
    const sending = this.#sending.value;
    if (!sending) return this.#withdrawn.value && "outcome";
    if (this.files.value.length > 0 && !sending.message.left) return "upload";
    if (this.machine.line.state.value !== "online") {
      return sending.message.left ? "confirmation" : "connection";
    }
    if (this.#withdrawn.value) return "outcome";
    return sending.slow.value ? "program" : undefined;
  }

  #obstacle(): string | undefined {
    const files = this.files.peek();
    if (utf8(this.text.peek()).length > MESSAGE_LIMIT) return NOTES.tooLong;
    if (files.some(({ failed }) => failed)) return NOTES.uploadFailed;
    // An older daemon would type a late message whatever is on the screen by then.
    if (checksMessages(this.machine) !== false) return undefined;
    if (files.length > 0) return NOTES.stillUploading;
    return this.machine.line.state.peek() === "online" ? undefined : NOTES.offline;
  }

  #newDelivery(message: Outgoing): Delivery {
    return new Delivery(this.machine, this.sessionId, message, () => this.#save());
  }

  async #deliver(message: Outgoing, late: boolean): Promise<void> {
    const delivery = (this.#sending.value = this.#newDelivery(message));
    this.#save();
    const mayLeave = (): boolean => !this.#withdrawn.value && this.files.value.length === 0;
    if (!mayLeave()) {
      late = true;
      await until(() => mayLeave() || this.#sending.value !== delivery);
    }
    this.#conclude(delivery, await delivery.run(late));
  }

  /** `why` is said if no copy has left. Otherwise the outcome will say what is so. */
  #withdraw(why: string): void {
    const delivery = this.#sending.peek();
    if (!delivery) return;
    delivery.withdraw();
    batch(() => {
      this.#sending.value = undefined;
      if (delivery.message.left) this.#withdrawn.value = delivery;
      else this.note.value = { text: why };
    });
    this.#save();
  }

  #conclude(delivery: Delivery, result: Result): void {
    const withdrawn = delivery === this.#withdrawn.peek();
    if (this.#disposed || (!withdrawn && delivery !== this.#sending.peek())) return;
    const { submitId, text, secret } = delivery.message;
    batch(() => {
      if (withdrawn) {
        this.#withdrawn.value = undefined;
        this.#reportWithdrawn(result, secret ? "" : text);
      } else {
        this.#sending.value = undefined;
        this.note.value = noteOn(result);
      }
      if (result.outcome === "unknown" && !secret) this.#unconfirmed = { submitId, text };
      if (result.outcome === "delivered" && !secret) rememberSent(this.machine.id, text);
      // What was typed while the message was on its way is the start of the next.
      const now = this.text.peek();
      const taken = result.outcome === "delivered" || result.outcome === "key";
      if (taken && (withdrawn ? now === text : now.startsWith(text))) {
        this.text.value = now.slice(text.length);
        this.#secret &&= now !== text;
      }
      if (now === text) this.#settle();
    });
    this.#save();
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

  #load(): Stored {
    return load<Stored>(this.#key, { text: "" });
  }

  #show({ text, note, unconfirmed }: Stored): void {
    this.text.value = text;
    this.note.value = note;
    this.#unconfirmed = unconfirmed;
  }

  #resume(stored: Stored): void {
    const { sending, uploads } = stored;
    this.#show(stored);
    const withdrawn = stored.withdrawn ?? (sending?.secret && sending.left ? sending : undefined);
    if (withdrawn) {
      const delivery = (this.#withdrawn.value = this.#newDelivery(withdrawn));
      delivery.withdraw();
      void delivery.run(true).then((result) => this.#conclude(delivery, result));
    }
    if (uploads && !sending?.left) {
      this.tell(`${sending ? "Not sent. " : ""}${noteOnLostUploads(uploads)}`);
    } else if (sending && !sending.secret) void this.#deliver(sending, true);
    else this.tell(sending && !sending.left ? NOTES.secretForgotten : stored.note?.text);
  }

  #save(): void {
    if (this.#disposed) return;
    const files = this.files.peek();
    const stored: Stored = {
      text: this.#secret ? "" : this.text.peek(),
      // A note on a secret would outlast the text that it speaks of.
      note: this.#secret ? undefined : this.note.peek(),
      sending: withoutSecret(this.#sending.peek()?.message),
      withdrawn: withoutSecret(this.#withdrawn.peek()?.message),
      uploads: files.length > 0 ? files.map(({ name }) => name) : undefined,
      unconfirmed: this.#unconfirmed,
    };
    // If storage is full, the older record must go too: it may hold a message since withdrawn.
    const saved = Object.values(stored).some(Boolean) && save(this.#key, stored);
    if (!saved) save(this.#key, undefined);

    if (stored.sending || stored.withdrawn || stored.uploads) {
      this.#endWork ??= beginWork(this.#key);
    } else {
      this.#endWork?.();
      this.#endWork = undefined;
    }
  }
}

/** The id is enough to ask for the outcome, though the request must still carry some text. */
const withoutSecret = (message?: Outgoing): Outgoing | undefined =>
  message?.secret ? { ...message, text: "(not kept)" } : message;
