/**
 * What the app holds for one session. Features meet here: the message box, the uploads, the
 * terminal, the reader and notifications all read and write a `SessionModel`, and never each other.
 *
 * A `SessionModel` is made on first use and lives as long as its `MachineModel`, so a message or
 * an upload goes on while another page is shown. Its two large parts can end sooner: the terminal
 * when others were shown more recently, and the draft when the session is closed.
 */

import { effect, signal, untracked } from "@preact/signals";
import type { Machine } from "../client/machine";
import { hasCode } from "../protocol/errors";
import type { AgentInfo, Exit, SessionInfo, Size } from "../protocol/messages";
import { Draft } from "./draft/draft";
import { deleteStoredDraft, moveStoredComments } from "./draft/store";
import { Presence } from "./presence";
import { OpenQuestion } from "./questions/open-question";
import { startSession } from "./start-session";
import type { HistoryReader } from "./terminal/history-reader";
import type { ReconnectingAttachment } from "./terminal/reconnecting-attachment";
import { Uploads } from "./uploads/queue";

/** An attachment together with whatever draws it. Disposing of it ends both. */
export interface AttachedTerminal {
  readonly attachment: ReconnectingAttachment;
  readonly history: HistoryReader;
  /** Set by the reader. While a tap is being looked up, the emulator must not be replaced. */
  tapPending?: () => boolean;
  dispose(): void;
}

/** A tap on one of a session's notifications. */
export interface NotificationTap {
  /** The serial number of the file that `transom show` offered, if the notification was for one. */
  offer?: number;
}

/** The other sessions of the same machine. `MachineModel` describes the methods. */
export interface Siblings {
  session(id: string): SessionModel;
  spawn(cwd: string, cmd: string | undefined, size?: Size): Promise<SessionModel>;
}

/** Owns a session's terminal, draft, uploads, question and presence. Its getters read signals. */
export class SessionModel {
  readonly presence = new Presence();
  /** Set by a tap on a notification, and cleared by the part of the page that acts on it. */
  readonly notificationTap = signal<NotificationTap | undefined>(undefined);
  readonly #terminal = signal<AttachedTerminal | undefined>(undefined);
  #stopFollowingPresence?: () => void;
  /** The message being written. The uploads add their paths to it, so the two stay together. */
  #message?: { draft: Draft; uploads: Uploads };
  #openQuestion?: OpenQuestion;
  #restarting = false;

  constructor(
    readonly machine: Machine,
    readonly id: string,
    private readonly siblings: Siblings,
  ) {}

  /** The session's entry in the daemon's list, if it has one. */
  get info(): SessionInfo | undefined {
    return this.machine.sessions.value?.find(({ id }) => id === this.id);
  }

  /** The coding agent that runs in the session, or that it exited with. */
  get agent(): AgentInfo | undefined {
    return this.machine.agentIn(this.id);
  }

  /** The question that its agent has open, and the answer to it. */
  get openQuestion(): OpenQuestion {
    return (this.#openQuestion ??= untracked(
      () => new OpenQuestion(this.machine, this.id, () => this.draft),
    ));
  }

  /** Undefined until the session is first shown, and after `detach`. */
  get terminal(): AttachedTerminal | undefined {
    return this.#terminal.value;
  }

  /** How the session's program ended, if it has. */
  get exit(): Exit | undefined {
    return this.terminal?.attachment.exit.value ?? this.info?.exit;
  }

  /** Whether the daemon has answered an attach with "no such session". */
  get gone(): boolean {
    return this.terminal?.attachment.phase.value === "gone";
  }

  /** The text in the message box, and the message that is on its way. */
  get draft(): Draft {
    return this.#openMessage().draft;
  }

  /** The files that are being uploaded for the draft. */
  get uploads(): Uploads {
    return this.#openMessage().uploads;
  }

  /** Takes ownership of `terminal`, which from now on gets output while `presence` wants that. */
  attach(terminal: AttachedTerminal): void {
    this.detach();
    this.#terminal.value = terminal;
    this.#stopFollowingPresence = effect(() => {
      terminal.attachment.covered.value = this.presence.covered.value;
      terminal.attachment.watch(this.presence.wantsOutput);
    });
  }

  /** Disposes of the terminal, to free its memory. */
  detach(): void {
    const terminal = this.#terminal.peek();
    this.#stopFollowingPresence?.();
    this.#terminal.value = undefined;
    terminal?.dispose();
  }

  /** Loads the stored draft, which resumes a message that was waiting before a reload. */
  openDraft(): void {
    this.#openMessage();
  }

  /** Withdraws the draft's message and deletes the draft, also from storage. */
  discardDraft(): void {
    this.#message?.draft.dispose();
    this.#message = undefined;
    deleteStoredDraft(this.machine.id, this.id);
  }

  /**
   * Runs the ended program again. That makes a new session, which takes over the draft and the
   * uploads. Gives undefined if a restart is under way already.
   */
  async restart(size?: Size): Promise<SessionModel | undefined> {
    if (this.#restarting) return undefined;
    this.#restarting = true;
    try {
      const id = await startSession(this.machine, { type: "restart", id: this.id, ...size });
      const successor = this.siblings.session(id);
      this.#handMessageTo(successor);
      return successor;
    } finally {
      this.#restarting = false;
    }
  }

  /**
   * The session that another viewer's restart has put in this one's place, if any. It takes over
   * the draft. Call this only once the daemon has removed the session: a repeated `restart` then
   * names the session that the first one started, and can start nothing itself.
   */
  findSuccessor(): Promise<SessionModel | undefined> {
    return this.restart().catch(() => undefined);
  }

  /** Starts the user's login shell in the directory that this session is in now. */
  async startShellHere(size?: Size): Promise<SessionModel> {
    // The list that the app holds may be older than the last `cd`.
    const { sessions } = await this.machine.request({ type: "list" });
    const cwd = sessions.find(({ id }) => id === this.id)?.cwd;
    if (!cwd) throw new Error("This session has been closed.");
    return this.siblings.spawn(cwd, undefined, size);
  }

  /**
   * Ends the session and deletes its draft. A session that is gone already is no error. Gives the
   * daemon's notice, if its agent may go on without it.
   */
  async close(): Promise<string | undefined> {
    let notice;
    try {
      ({ notice } = await this.machine.request({ type: "close", id: this.id }));
    } catch (error) {
      if (!hasCode(error, "not_found")) throw error;
    }
    this.discardDraft();
    return notice;
  }

  /** Stops all work for the session. The stored draft stays. */
  dispose(): void {
    this.detach();
    this.#openQuestion?.dispose();
    this.#message?.draft.dispose();
  }

  #openMessage(): { draft: Draft; uploads: Uploads } {
    return (this.#message ??= untracked(() => {
      const draft = new Draft(this.machine, this.id);
      return { draft, uploads: new Uploads(this.machine, draft) };
    }));
  }

  #handMessageTo(successor: SessionModel): void {
    moveStoredComments(this.machine.id, this.id, successor.id);
    const message = this.#openMessage();
    // Text that was already typed into the new session must not be overwritten.
    if (successor.draft.text.peek()) return;
    successor.draft.dispose();
    message.draft.moveTo(successor.id);
    successor.#message = message;
    this.#message = undefined;
  }
}
