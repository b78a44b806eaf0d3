/** The changes that the user has marked as seen on one machine. */

import { computed } from "@preact/signals";
import { machineKey } from "../../../platform/storage/local";
import { SharedValue } from "../../../platform/storage/shared-value";
import type { ComparedFile } from "../../../protocol/messages";

/** As many as the longest list of changes has. The oldest marks are dropped. */
const KEPT_MARKS = 5000;

const byMachine = new WeakMap<object, SeenMarks>();

/** The one `SeenMarks` of a machine. */
export function seenMarksOf(machine: { id: string }): SeenMarks {
  const marks = byMachine.get(machine) ?? new SeenMarks(machine.id);
  byMachine.set(machine, marks);
  return marks;
}

/** Stands for one version of one file's change. It is a hash, so it is short and names no file. */
export function markOf(root: string, { path, version }: ComparedFile): string {
  const text = `${root}\0${path}\0${version}`;
  let [first, second] = [0x811c9dc5, text.length];
  for (let at = 0; at < text.length; at++) {
    first = Math.imul(first ^ text.charCodeAt(at), 0x01000193);
    second = Math.imul(second ^ text.charCodeAt(at), 0x9e3779b1);
    second ^= second >>> 15;
  }
  return `${(first >>> 0).toString(36)}.${(second >>> 0).toString(36)}`;
}

/** A stored set of what `markOf` gives. */
export class SeenMarks {
  readonly #stored: SharedValue<string[]>;
  readonly #marks = computed(() => new Set(this.#stored.value));

  constructor(machineId: string) {
    this.#stored = new SharedValue(machineKey(machineId, "seenChanges"));
  }

  /** The browser couldn't store the last change, which so lasts only until a reload. */
  get isUnstored(): boolean {
    return this.#stored.failed.value;
  }

  /** This reads a signal. */
  has(mark: string): boolean {
    return this.#marks.value.has(mark);
  }

  /** Adds or removes a mark. */
  set(mark: string, isSeen: boolean): void {
    this.#stored.update((marks = []) => {
      const others = marks.filter((other) => other !== mark);
      return isSeen ? [...others, mark].slice(-KEPT_MARKS) : others;
    });
  }
}
