/**
 * A session's comments on lines of files, until they are added to its message box.
 *
 * They are stored after every key, and each change first reads what other tabs have stored.
 */

import { type ReadonlySignal, computed } from "@preact/signals";
import { SharedValue } from "../platform/storage/shared-value";
import { type CommentedLines, cutQuote, formatReview } from "./draft/review";
import { commentsKey } from "./draft/store";
import type { SessionModel } from "./session";

export type { CommentedLines };

/** A comment that has not been added to the message yet. */
export interface Comment extends CommentedLines {
  id: string;
  text: string;
}

interface Stored {
  all: Comment[];
  /** The comment in the composer. If `all` has its id, it is a change to that one. */
  composing?: Comment;
}

const bySession = new WeakMap<SessionModel, Comments>();

/** The one `Comments` of a session. */
export function commentsOf(session: SessionModel): Comments {
  const comments = bySession.get(session) ?? new Comments(session);
  bySession.set(session, comments);
  return comments;
}

/** The comments of one session, and the one that is being written. */
export class Comments {
  /** In the order in which they were added. */
  readonly all: ReadonlySignal<Comment[]>;
  /** What the composer shows, if it is open. */
  readonly composing: ReadonlySignal<Comment | undefined>;
  readonly #stored: SharedValue<Stored>;

  constructor(private readonly session: Pick<SessionModel, "machine" | "id" | "info" | "draft">) {
    this.#stored = new SharedValue(commentsKey(session.machine.id, session.id));
    this.all = computed(() => this.#stored.value?.all ?? []);
    this.composing = computed(() => this.#stored.value?.composing);
  }

  /** The browser has not stored the last change, so a reload would lose it. */
  get isUnstored(): boolean {
    return this.#stored.failed.value;
  }

  /**
   * Opens the composer for these lines. Words that are in it already go with them if the lines
   * overlap, as when a selection grows, and otherwise become a comment of their own.
   */
  begin(lines: CommentedLines): void {
    this.#change((stored) => {
      const { composing } = stored;
      const target = { ...lines, quote: cutQuote(lines.quote) };
      if (composing && overlap(composing, lines)) {
        return { ...stored, composing: { ...target, id: composing.id, text: composing.text } };
      }
      return { ...finished(stored), composing: { ...target, id: crypto.randomUUID(), text: "" } };
    });
  }

  /** Opens the composer to change or delete a comment. */
  reopen(id: string): void {
    this.#change((stored) => {
      const { all } = finished(stored);
      return { all, composing: all.find((comment) => comment.id === id) };
    });
  }

  /** Replaces the words in the composer. */
  type(text: string): void {
    this.#change(({ all, composing }) => ({ all, composing: composing && { ...composing, text } }));
  }

  /** Keeps what the composer holds as a comment, unless it is blank, and closes the composer. */
  finish(): void {
    this.#change(finished);
  }

  /** Closes the composer. Gives what undoes that. */
  cancel(): () => void {
    return this.#takeAway(({ all }) => ({ all }));
  }

  /** Deletes the comment in the composer. Gives what undoes that. */
  delete(): () => void {
    return this.#takeAway(({ all, composing }) => ({
      all: all.filter(({ id }) => id !== composing?.id),
    }));
  }

  /** Moves all comments to the end of the message box. Throws, and keeps them, if they don't fit. */
  addToMessage(): void {
    this.#change((stored) => {
      const { all } = finished(stored);
      const { draft, info } = this.session;
      if (all.length > 0) draft.append(formatReview(all, info?.cwd));
      return { all: [] };
    });
  }

  #takeAway(step: (stored: Stored) => Stored): () => void {
    const composing = this.composing.peek();
    this.#change(step);
    return () => this.#change((stored) => ({ ...finished(stored), composing }));
  }

  #change(step: (stored: Stored) => Stored): void {
    this.#stored.update((stored = { all: [] }) => {
      const next = step(stored);
      return next.all.length > 0 || next.composing ? next : undefined;
    });
  }
}

function finished({ all, composing }: Stored): Stored {
  if (!composing?.text.trim()) return { all };
  const isNew = !all.some(({ id }) => id === composing.id);
  return {
    all: isNew
      ? [...all, composing]
      : all.map((old) => (old.id === composing.id ? composing : old)),
  };
}

const overlap = (one: CommentedLines, other: CommentedLines): boolean =>
  one.path === other.path && one.from <= other.to && other.from <= one.to;
