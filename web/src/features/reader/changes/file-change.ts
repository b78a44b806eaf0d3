/** One file on the Changes page: its entry in the list, and what has been fetched and shown of it. */

import { type Signal, batch, computed, signal } from "@preact/signals";
import type { FileChannel } from "../../../client/files/channel";
import { type BlobRead, readBlob, textOf } from "../../../client/files/blobs";
import { readQueueOf } from "../../../client/files/reads";
import { readDiffs } from "../../../client/files/review";
import { joinPath } from "../../../model/paths/names";
import type { ComparedFile, FileDiff } from "../../../protocol/messages";
import { type Context, blocksOf, splitLines } from "./blocks";
import { type Patch, lineAfter, parsePatch } from "./patch";
import { type SeenMarks, markOf } from "./seen";

/** What the files of one comparison share. */
export interface Repository {
  files: FileChannel;
  root: string;
  seen: SeenMarks;
  /** Aborts when the comparison is closed. */
  life: AbortSignal;
}

/** The two versions of a picture, by their captions. */
export type PictureSide = "Before" | "After";

/** A file with more changed lines than this starts folded. */
const HUGE_LINES = 1500;

/** A changed file. It outlasts a refresh, so that it stays folded or unfolded, with its context. */
export class FileChange {
  readonly entry: Signal<ComparedFile>;
  readonly diff = signal<FileDiff | undefined>(undefined);
  readonly patch = computed((): Patch | undefined => {
    const diff = this.diff.value;
    return diff && "text" in diff ? parsePatch(diff.text) : undefined;
  });
  readonly blocks = computed(() => {
    const patch = this.patch.value;
    return patch ? blocksOf(patch, this.#context.value) : [];
  });
  readonly isSeen = computed(() =>
    hasExactVersion(this.entry.value)
      ? this.repository.seen.has(this.#mark.value)
      : this.#isSeenInThisList.value,
  );
  readonly isFolded = computed(
    () => this.#foldChoice.value ?? (this.isSeen.value || this.whyFolded !== undefined),
  );
  /** The pictures of this version that have been read, by their side. */
  readonly pictures = new Map<PictureSide, BlobRead>();
  /** Whether `diff` has been asked for since the list was last read. */
  isRequested = false;
  /** The user has asked for the diff, however large it is. */
  isWantedWhole = false;
  readonly #foldChoice = signal<boolean | undefined>(undefined);
  readonly #isSeenInThisList = signal(false);
  readonly #context = signal<Context | undefined>(undefined);
  readonly #mark = computed(() => markOf(this.repository.root, this.entry.value));

  constructor(
    readonly repository: Repository,
    /** Sorts as the paths do. */
    readonly key: string,
    entry: ComparedFile,
  ) {
    this.entry = signal(entry);
  }

  /** The absolute path. */
  get path(): string {
    return joinPath(this.repository.root, this.entry.value.path);
  }

  /** Added and removed lines together. */
  get changedLines(): number {
    const { added = 0, removed = 0 } = this.entry.value;
    return added + removed;
  }

  /** Why the file starts folded although it hasn't been seen, if it does. */
  get whyFolded(): "generated" | "large" | undefined {
    if (this.entry.value.generated) return "generated";
    return this.changedLines > HUGE_LINES ? "large" : undefined;
  }

  /** Whether it has a diff to fetch. */
  get hasLines(): boolean {
    const { opaque, nested } = this.entry.value;
    return !opaque && !nested;
  }

  /** Takes the entry from a newer list. A diff in view stays until its successor comes. */
  update(entry: ComparedFile): void {
    const earlier = this.entry.peek();
    // A change of mode alone needn't give a new version.
    this.isRequested = false;
    this.#isSeenInThisList.value = false;
    if (entry.version !== earlier.version) {
      this.pictures.clear();
      if (this.isFolded.peek()) this.diff.value = undefined;
      if (this.#foldChoice.peek()) this.#foldChoice.value = undefined;
    }
    if (JSON.stringify(entry) !== JSON.stringify(earlier)) this.entry.value = entry;
  }

  /** Takes the answer to a request for its diff. */
  receive(diff: FileDiff): void {
    const earlier = this.diff.peek();
    if (earlier && "text" in earlier && "text" in diff && earlier.text === diff.text) return;
    batch(() => {
      this.#context.value = undefined;
      this.diff.value = diff;
    });
  }

  /** Forgets a diff that failed or was too large, so that it is asked for again without a limit. */
  retry(): void {
    this.isWantedWhole = true;
    this.isRequested = false;
    this.diff.value = undefined;
  }

  /** Folds or unfolds it, whether or not it has been seen. */
  setFolded(isFolded: boolean): void {
    if (!isFolded && this.whyFolded) this.isWantedWhole = true;
    this.#foldChoice.value = isFolded;
  }

  /** A file that is marked as seen folds. */
  setSeen(isSeen: boolean): void {
    batch(() => {
      if (hasExactVersion(this.entry.peek())) this.repository.seen.set(this.#mark.peek(), isSeen);
      else this.#isSeenInThisList.value = isSeen;
      this.#foldChoice.value = undefined;
    });
  }

  /** Shows `count` more lines at one edge of a gap. The first call reads the old content. */
  async expand(gap: number, edge: "top" | "bottom", count: number): Promise<void> {
    const { files, root, life } = this.repository;
    const patch = this.patch.peek();
    if (!patch?.oldBlob) return;
    const request = { type: "readBlob", root, blob: patch.oldBlob } as const;
    const lines =
      this.#context.peek()?.lines ??
      splitLines(await textOf(await readBlob(readQueueOf(files), request, life)));
    if (patch !== this.patch.peek()) return;
    const shown = this.#context.peek()?.shown ?? {};
    const edges = shown[gap] ?? { top: 0, bottom: 0 };
    const more = { ...edges, [edge]: edges[edge] + count };
    this.#context.value = { lines, shown: { ...shown, [gap]: more } };
  }

  /** Where `line` of the new side is in the working tree now. Throws if that can't be told. */
  async lineNow(line: number): Promise<number> {
    const { files, root, life } = this.repository;
    const { path, new: side } = this.entry.peek();
    if (side === "working") return line;
    let since: FileDiff = { error: "The machine sent no diff." };
    const request = { root, files: [{ path, old: side, new: "working" }] };
    await readDiffs(files, request, (diff) => (since = diff), life);
    return lineAfter(patchOf(since), line);
  }
}

/** The version of a nested working tree tells which files have changed there, but not how. */
const hasExactVersion = ({ nested, new: side }: ComparedFile): boolean =>
  !nested || side !== "working";

function patchOf(diff: FileDiff): Patch {
  if ("text" in diff) return parsePatch(diff.text);
  throw new Error("error" in diff ? diff.error : "Too much of the file has changed since.");
}
