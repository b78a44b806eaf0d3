/**
 * The commit that is being written or made in one repository.
 *
 * `git commit` runs in a session of its own, which this follows until it exits. The message and the
 * session's id are stored, so a reload or another tab takes the commit up where it is. A failed
 * commit's session stays until the next try, since its terminal may hold more than the last screen.
 */

import { effect, signal, untracked } from "@preact/signals";
import type { Machine } from "../client/machine";
import { machineKey } from "../platform/storage/local";
import { SharedValue } from "../platform/storage/shared-value";
import { utf8 } from "../protocol/bytes";
import { hasCode, messageOf } from "../protocol/errors";
import * as limits from "../protocol/generated/limits";
import type { ClientMessageOf, Exit, Size } from "../protocol/messages";
import { endsInPrompt } from "./draft/password";

const POLL_MS = 600;
/** As many as any screen has. */
const OUTPUT_ROWS = 200;
/** A request whose answer was lost is repeated unasked only for this long. */
const REPEAT_MS = 300_000;
const UNANSWERED = "There was no answer, and the commit may have started. Trying again is safe.";
const LOOK_FIRST = "Look at the recent commits to see whether it was made.";

interface Stored {
  message: string;
  /** The request that has left, until its session has ended. `session` comes with the answer. */
  attempt?: { request: ClientMessageOf<"commit">; at: number; session?: string };
  failure?: CommitFailure;
}

/** Why the last try made no commit, or may have made none. */
export interface CommitFailure {
  reason: string;
  /** The last screen of its session. */
  output?: string[];
  session?: string;
}

const byMachine = new WeakMap<Machine, Map<string, PendingCommit>>();

/** The one `PendingCommit` of a repository. */
export function commitIn(machine: Machine, root: string): PendingCommit {
  const byRoot = byMachine.get(machine) ?? new Map<string, PendingCommit>();
  const commit = byRoot.get(root) ?? untracked(() => new PendingCommit(machine, root));
  byMachine.set(machine, byRoot.set(root, commit));
  return commit;
}

/** One repository's message, and the run of `git commit`. Its getters read signals. */
export class PendingCommit {
  /** What the running commit's terminal shows. */
  readonly output = signal<string[]>([]);
  /** The last commit that succeeded, with the short id that git printed. */
  readonly made = signal<{ id?: string } | undefined>(undefined);
  readonly #stored: SharedValue<Stored>;
  #isFollowing = false;

  constructor(
    private readonly machine: Machine,
    private readonly root: string,
  ) {
    this.#stored = new SharedValue(machineKey(machine.id, `commitDraft.${root}`));
    effect(() => void (this.isRunning && machine.online && untracked(() => this.#follow())));
  }

  get message(): string {
    return this.#stored.value?.message ?? "";
  }

  /** The browser has not stored the last change, so a reload would lose it. */
  get isUnstored(): boolean {
    return this.#stored.failed.value;
  }

  /** Whether git has been asked to commit, and has not been seen to end. */
  get isRunning(): boolean {
    return this.#stored.value?.attempt !== undefined && !this.failure;
  }

  /** Whether a hook or the signing program seems to wait for the user. */
  get isAsking(): boolean {
    return this.isRunning && endsInPrompt(this.output.value);
  }

  /** The session of the commit that is running, or of the one that failed. */
  get session(): string | undefined {
    return this.#stored.value?.attempt?.session ?? this.failure?.session;
  }

  get failure(): CommitFailure | undefined {
    return this.#stored.value?.failure;
  }

  /** Replaces the message. */
  type(message: string): void {
    this.#change({ message });
  }

  /** Commits what `staged` is the digest of. `from` is the session whose SSH agent git may use. */
  start(staged: string, from: string, size?: Size): void {
    if (this.isRunning) return;
    const { machine, message, root } = this;
    const earlier = this.#stored.value?.attempt?.request;
    this.dismissFailure();
    if (utf8(message).length > limits.COMMIT_MESSAGE) {
      const reason = `A commit’s message may hold at most ${limits.COMMIT_MESSAGE >> 10} KiB.`;
      return this.#change({ failure: { reason } });
    }
    if (!machine.online) {
      return this.#change({ failure: { reason: `Not connected to ${machine.name}.` } });
    }
    const isRepeat = earlier?.message === message && earlier.staged === staged;
    const commitId = isRepeat ? earlier.commitId : crypto.randomUUID();
    const request = { type: "commit", commitId, root, message, staged, id: from, ...size } as const;
    this.output.value = [];
    this.#change({ attempt: { request, at: Date.now() } });
  }

  /** Ends git and its hooks. */
  async stop(): Promise<void> {
    const { session } = this;
    if (!session) return;
    await this.machine.request({ type: "close", id: session });
    if (this.session === session) this.#fail({ reason: `The commit was stopped. ${LOOK_FIRST}` });
  }

  /** Takes the failure away, and closes its session. */
  dismissFailure(): void {
    if (!this.failure) return;
    this.#close(this.failure.session);
    this.#change({ failure: undefined, attempt: undefined });
  }

  async #follow(): Promise<void> {
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    while (this.isRunning && this.machine.online) {
      if (!(await this.#step())) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    this.#isFollowing = false;
  }

  /** Sends the request, or looks at its session. Gives whether the next step can follow at once. */
  async #step(): Promise<boolean> {
    const attempt = this.#stored.value?.attempt;
    if (!attempt) return true;
    const { request, session, at } = attempt;
    const isCurrent = (): boolean => this.#stored.value?.attempt?.at === at;
    try {
      if (session) {
        const { sessions } = await this.machine.request({ type: "list" });
        const exit = sessions.find(({ id }) => id === session)?.exit;
        const peek = { type: "peek", id: session, rows: OUTPUT_ROWS } as const;
        const { lines } = await this.machine.request(peek);
        this.output.value = lines;
        if (exit && isCurrent()) this.#end(session, exit, lines);
        return false;
      }
      if (Date.now() - at > REPEAT_MS) this.#change({ failure: { reason: UNANSWERED } });
      else {
        const { id } = await this.machine.request(request);
        if (isCurrent()) this.#change({ attempt: { ...attempt, session: id } });
      }
      return true;
    } catch (error) {
      if (hasCode(error, "lost", "timeout") || !isCurrent()) return false;
      if (!session) this.#fail({ reason: messageOf(error) });
      else if (hasCode(error, "not_found")) {
        this.#fail({ reason: `The commit’s session was closed. ${LOOK_FIRST}` });
      }
      return false;
    }
  }

  #end(session: string, exit: Exit, output: string[]): void {
    if (exit.code !== 0) {
      // Git may have been past the commit, in a post-commit hook, when it was ended.
      const wasEnded = exit.signal !== undefined || exit.reason !== "exited";
      const reason = wasEnded ? `Git was stopped. ${LOOK_FIRST}` : "Nothing was committed.";
      return this.#fail({ reason, output, session });
    }
    this.#change({ message: "", attempt: undefined });
    this.made.value = { id: output.join("\n").match(/^\[.* ([0-9a-f]{7,})\] /m)?.[1] };
    this.#close(session);
  }

  #fail(failure: CommitFailure): void {
    this.#change({ failure, attempt: undefined });
  }

  /** If this fails, the session stays in the list, where the user can close it. */
  #close(id: string | undefined): void {
    if (id) this.machine.request({ type: "close", id }).catch(() => {});
  }

  #change(changes: Partial<Stored>): void {
    this.#stored.update((stored) => {
      const next = { message: "", ...stored, ...changes };
      return Object.values(next).some(Boolean) ? next : undefined;
    });
  }
}
