/**
 * A session's message box, as the user works with it.
 *
 * A message can wait for the connection, an upload or the program, and must then be neither lost
 * nor typed twice. So its text stays in the box until the session has taken it, and what waits is
 * always what the box shows: an edit withdraws the message. `state.ts` holds the state, `sender.ts`
 * sends and withdraws, and `tab-sync.ts` stores all of it for other tabs and for after a reload.
 */

import type { ReadonlySignal } from "@preact/signals";
import { toHex, utf8 } from "../../protocol/bytes";
import * as limits from "../../protocol/generated/limits";
import { checksMessages } from "./delivery";
import { NOTES, type Note, type WaitReason, noteAfterEdit, noteAfterKey } from "./notes";
import { reachesAgent, withPath } from "./parts";
import { keepsPassword } from "./password";
import { quotedForShell } from "./review";
import { Sender } from "./sender";
import { type DraftMachine, DraftState, type PendingFile } from "./state";
import { TabSync } from "./tab-sync";

/** What the terminal showed when the user tapped Send. */
export interface SendContext {
  /** The output offset that the screen had reached. */
  seen?: number;
  /** False while the screen has not yet caught up with the session. */
  live: boolean;
  /** The cursor is at what looks like a password prompt. */
  passwordPrompt: boolean;
  /** Another view hides the terminal, so the message must not answer anything in it. */
  hidden?: boolean;
}

/** One session's draft. `DraftState` describes the signals. */
export class Draft {
  readonly text: ReadonlySignal<string>;
  readonly note: ReadonlySignal<Note | undefined>;
  readonly files: ReadonlySignal<PendingFile[]>;
  readonly justFinished: ReadonlySignal<boolean>;
  readonly wait: ReadonlySignal<WaitReason | undefined>;
  readonly #state: DraftState;
  readonly #sender: Sender;
  readonly #tabs: TabSync;

  constructor(
    readonly machine: DraftMachine,
    sessionId: string,
  ) {
    const state = (this.#state = new DraftState(machine, sessionId));
    this.text = state.text;
    this.note = state.note;
    this.files = state.files;
    this.justFinished = state.justFinished;
    this.wait = state.wait;
    this.#sender = new Sender(state, (step) => this.#tabs.change(step));
    this.#tabs = new TabSync(state, this.#sender);
    this.#tabs.start();
  }

  /** Whether a message is being sent, by this tab or another. */
  get sending(): boolean {
    return this.#state.outgoing !== undefined;
  }

  /** Whether `send` would take the text now. It can while an earlier message is on its way. */
  get canSend(): boolean {
    const { sending, wait, files, text, justFinished, textOnItsWay } = this.#state;
    if (!this.sending) return !justFinished.value;
    const hasMore = text.value.slice(textOnItsWay.length).trim() !== "";
    return sending.value !== undefined && hasMore && !wait.value && files.value.length === 0;
  }

  /** Whether the note is about something that only the terminal shows. */
  get noteNeedsTerminal(): boolean {
    const note = this.note.value;
    return note?.kind !== undefined && this.noteText === note.text;
  }

  /** The note's words. One on an agent's question points to its card, or says that it has closed. */
  get noteText(): string | undefined {
    const note = this.note.value;
    const agent = note?.kind === "blocked" && this.machine.agentIn(this.#state.sessionId);
    if (!agent) return note?.text;
    if (agent.state !== "needs_decision") return NOTES.blockedNoMore;
    return agent.question ? NOTES.blockedByCard : note.text;
  }

  /** Replaces the text in the box. What is typed at a password prompt is not stored. */
  edit(text: string, passwordPrompt = false): void {
    this.#change((state) => {
      const [before, sent] = [state.text.value, state.outgoing?.text];
      const staysSecret = state.secret && keepsPassword(before, text);
      state.secret = text !== "" && (passwordPrompt || staysSecret);
      state.text.value = text;
      state.justFinished.value = false;
      if (!text) state.unconfirmed = undefined;
      state.note.value = noteAfterEdit(state.note.value, before, text);
      if (!text.startsWith(state.textOnItsWay)) state.queued.value = [];
      const changed = sent !== undefined && (state.wait.value || !text.startsWith(sent));
      if (changed && text !== sent) this.#sender.withdraw(NOTES.edited);
    });
  }

  /** Adds paragraphs after the text in the box. Throws if the box can't take them. */
  append(paragraphs: string): void {
    this.#change(({ text, secret }) => {
      if (secret) throw new Error("The message box holds a password. Send it or empty the box.");
      const gap = text.value.trim() ? "\n\n".slice(/\n?\n?$/.exec(text.value)?.[0].length) : "";
      if (utf8(text.value + gap + paragraphs).length > limits.SUBMIT_TEXT) {
        throw new Error(`A message may hold at most ${limits.SUBMIT_TEXT >> 10} KiB.`);
      }
      this.edit(text.value + gap + paragraphs);
    });
  }

  /** Sends the text in the box, or sets a note on why it can't be sent. */
  send({ seen, live, passwordPrompt, hidden }: SendContext): void {
    const inBox = this.text.peek();
    this.#change((state) => {
      // If another tab has just changed the text, this tap was not meant for it.
      if (!this.canSend || state.text.value !== inBox) return;
      const text = inBox.slice(state.textOnItsWay.length);
      state.secret ||= passwordPrompt;
      // The daemon lets text into a dialog that has a field, which is right only if that is seen.
      if (hidden && this.machine.agentIn(state.sessionId)?.state === "needs_decision") {
        state.note.value = { kind: "blocked", text: NOTES.blockedUnseen };
        return;
      }
      const refusal = whyNotSendable(state) ?? this.#quoteReview(text);
      state.note.value = refusal ? { text: refusal } : undefined;
      if (refusal) return;
      const { unconfirmed, foreground, secret } = state;
      const submitId =
        unconfirmed?.text === text
          ? unconfirmed.submitId
          : toHex(crypto.getRandomValues(new Uint8Array(12)));
      state.unconfirmed = undefined;
      const message = { submitId, text, foreground, seen, at: Date.now(), secret, hidden };
      if (this.sending) state.queued.value = [...state.queued.value, message];
      else void this.#sender.deliver(message, !live);
    });
  }

  /** Withdraws the message that waits. If that has been done, stops asking what became of it. */
  cancel(): void {
    this.#change(({ withdrawn }) => {
      if (this.sending) this.#sender.withdraw(NOTES.cancelled);
      else if (withdrawn.value) this.#sender.finish(withdrawn.value, { outcome: "unknown" });
    });
  }

  /** Shows `text` above the box until it is dismissed. */
  showNote(text: string): void {
    this.#change(({ note }) => (note.value = { text }));
  }

  /** Takes the note away. */
  dismissNote(): void {
    this.#change(({ note }) => (note.value = undefined));
  }

  /** Call this when the user types straight into the terminal, which can outdate the note. */
  keyPressed(): void {
    if (!this.note.peek()?.kind) return;
    this.#change(({ note }) => (note.value = noteAfterKey(note.value)));
  }

  /** The user presses Enter for text that the program didn't show, so that text leaves the box. */
  enteredByHand(): void {
    this.edit(this.text.peek().slice(this.note.peek()?.typed));
    this.dismissNote();
  }

  /**
   * Sets the files that are still uploading. `arrivedPath` is of one that has just finished, and
   * takes the place of `replacedPath` in the text.
   */
  setUploads(files: PendingFile[], arrivedPath?: string, replacedPath?: string): void {
    this.#change((state) => {
      const waiting = state.wait.value === "upload" ? state.sending.value?.message : undefined;
      const fewer = files.length < state.files.value.length;
      state.files.value = files;
      if (arrivedPath) {
        const before = state.text.value;
        state.text.value = withPath(before, arrivedPath, state.foreground, replacedPath);
        state.note.value = noteAfterEdit(state.note.value, before, state.text.value);
      }
      if (!waiting) {
        if (state.wait.value && files.length > 0) this.#sender.withdraw(NOTES.edited);
      } else if (arrivedPath) waiting.text = state.text.value;
      else if (files.some(({ failed }) => failed)) this.#sender.withdraw(NOTES.uploadFailed);
      else if (fewer) this.#sender.withdraw(NOTES.uploadRemoved);
    });
  }

  /** Becomes the draft of the session that a restart has put in this one's place. */
  moveTo(sessionId: string): void {
    this.#change((state) => {
      this.#sender.withdraw(NOTES.cancelled);
      state.unconfirmed = state.withdrawn.value = state.note.value = undefined;
      state.otherTab.value = {};
      this.#tabs.moveTo(sessionId);
    });
  }

  /** Sends and stores nothing more. */
  dispose(): void {
    this.#tabs.dispose();
    this.#state.sending.peek()?.withdraw();
  }

  /**
   * Quotes `text`, the end of the box, if it is a review that a shell could get, and gives the note
   * on that. Any program may leave its input to the shell, as a build does.
   */
  #quoteReview(text: string): string | undefined {
    const state = this.#state;
    const hasAgent = this.machine.agentIn(state.sessionId) !== undefined;
    const quoted = reachesAgent(state.foreground, hasAgent) ? text : quotedForShell(text);
    if (quoted === text) return undefined;
    state.text.value = state.textOnItsWay + quoted;
    return NOTES.reviewQuoted;
  }

  #change(step: (state: DraftState) => void): void {
    this.#tabs.change(() => step(this.#state));
  }
}

/** The note on why the draft can't be sent now, or undefined if it can. */
function whyNotSendable(state: DraftState): string | undefined {
  const [text, files] = [state.text.value, state.files.value];
  if (utf8(text).length > limits.SUBMIT_TEXT) return NOTES.tooLong;
  if (files.some(({ failed }) => failed)) return NOTES.uploadFailed;
  if (state.otherTab.value.uploads) return NOTES.stillUploading;
  // A space by itself is allowed: it is sent as a key, which ticks an item in many menus.
  if (files.length === 0 && !text.trim() && text.includes("\n")) return NOTES.blank;
  if (checksMessages(state.machine) !== false) return undefined;
  // An older daemon would type a late message whatever is on the screen by then, so none may wait.
  if (files.length > 0) return NOTES.stillUploading;
  return state.machine.connection.state.value === "online" ? undefined : NOTES.offline;
}
