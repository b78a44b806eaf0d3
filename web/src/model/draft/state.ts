/** The state of a draft in one tab. `draft.ts` explains the rules by which it changes. */

import { computed, signal } from "@preact/signals";
import type { Machine } from "../../client/machine";
import type { Delivery, Outgoing } from "./delivery";
import type { Note, WaitReason } from "./notes";
import type { DraftRecord } from "./store";

/** The parts of a machine that a draft uses. */
export type DraftMachine = Pick<Machine, "id" | "connection" | "welcome" | "sessions" | "agentIn">;

/** A file whose path will be added to the message once it has been uploaded. */
export interface PendingFile {
  name: string;
  failed: boolean;
}

/** Shared by `Draft`, `Sender` and `TabSync`, which change it only inside `TabSync.change`. */
export class DraftState {
  /** The text in the box. */
  readonly text = signal("");
  /** The note above the box. */
  readonly note = signal<Note | undefined>(undefined);
  /** The files that this tab is uploading for the message. */
  readonly files = signal<PendingFile[]>([]);
  /** The message that this tab is sending. */
  readonly sending = signal<Delivery | undefined>(undefined);
  /** Messages that follow it in the box, and go once it is delivered. Not stored. */
  readonly queued = signal<Outgoing[]>([]);
  /** A message that was withdrawn after a copy had left. The next one waits for its outcome. */
  readonly withdrawn = signal<Delivery | undefined>(undefined);
  /** What another tab is sending or uploading, or was until it was closed or reloaded. */
  readonly otherTab = signal<Pick<DraftRecord, "sending" | "wait" | "uploads">>({});
  /** An outcome has only just arrived, so a tap on Send is ignored. Not stored. */
  readonly justFinished = signal(false);
  /** What the message is waiting for, if that is worth showing. */
  readonly wait = computed(() => this.#waitReason());
  /** The text was typed at a password prompt, so it is never stored. */
  secret = false;
  /** The last message whose outcome is unknown. */
  unconfirmed: DraftRecord["unconfirmed"];

  constructor(
    readonly machine: DraftMachine,
    public sessionId: string,
  ) {}

  /** The message that is being sent, by this tab or another. */
  get outgoing(): Outgoing | undefined {
    return this.sending.value?.message ?? this.otherTab.value.sending;
  }

  /** The start of the box's text that this tab is sending or has queued. */
  get textOnItsWay(): string {
    const first = this.sending.value?.message.text ?? "";
    return first + this.queued.value.map(({ text }) => text).join("");
  }

  /** The name of the session's foreground program, or "" if it is unknown. */
  get foreground(): string {
    return this.machine.sessions.peek()?.find(({ id }) => id === this.sessionId)?.foreground ?? "";
  }

  #waitReason(): WaitReason | undefined {
    const [sending, otherTab] = [this.sending.value, this.otherTab.value];
    if (!sending) return otherTab.sending ? otherTab.wait : this.withdrawn.value && "outcome";
    if (this.files.value.length > 0 && !sending.message.left) return "upload";
    if (this.machine.connection.state.value !== "online") {
      return sending.message.left ? "confirmation" : "connection";
    }
    if (this.withdrawn.value) return "outcome";
    return sending.slow.value ? "program" : undefined;
  }
}
