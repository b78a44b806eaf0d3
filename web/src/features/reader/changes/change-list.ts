/** The files of one comparison, as they stream in and as they are read again. */

import { batch, computed, signal } from "@preact/signals";
import type { FileChannel } from "../../../client/files/channel";
import { compare } from "../../../client/files/review";
import type { AnswerTo, Compare, ComparedFile } from "../../../protocol/messages";
import { DiffLoader } from "./diff-loader";
import { FileChange, type Repository } from "./file-change";
import type { SeenMarks } from "./seen";

/** What the daemon says of a comparison as a whole. */
export type Summary = AnswerTo<"compare">;

/** More files than fit the view. They are shown as soon as they come. */
const FIRST_FILES = 32;
/** Later ones are gathered for this long, or drawing each few would hold up the first diffs. */
const GATHER_MS = 300;

/** The key of the first `FileChange` with this path. */
export const keyOf = (path: string): string => `${path}\0`;

/** One comparison in one repository. Call `refresh` to read it, and `close` when it is left. */
export class ChangeList {
  readonly summary = signal<Summary | undefined>(undefined);
  readonly files = signal<FileChange[]>([]);
  /** The paths that are staged in part, and so have two entries. */
  readonly splitPaths = computed(() => {
    const paths = this.files.value.map((file) => file.entry.peek().path);
    return new Set(paths.filter((path, at) => path === paths[at - 1]));
  });
  /** The number of changed files, each counted once. */
  readonly count = computed(() => (this.summary.value?.total ?? 0) - this.splitPaths.value.size);
  /** A file that is staged in part has been seen when both of its parts have. */
  readonly seenCount = computed(() => {
    const files = this.files.value;
    const unseen = files.filter((file) => !file.isSeen.value).map((file) => file.entry.peek().path);
    return files.length - this.splitPaths.value.size - new Set(unseen).size;
  });
  /** All files have been listed, at least once. */
  readonly isComplete = signal(false);
  readonly isReading = signal(false);
  /** Why the last reading failed. What was listed before stays. */
  readonly error = signal<unknown>(undefined);
  readonly diffs = new DiffLoader();
  readonly #life = new AbortController();
  #reading?: AbortController;

  constructor(
    private readonly channel: FileChannel,
    private readonly seen: SeenMarks,
    private readonly request: Compare,
  ) {}

  /** The files' entries as they are now. This reads no signal. */
  get entries(): ComparedFile[] {
    return this.files.peek().map((file) => file.entry.peek());
  }

  /** Whether the comparison has been left. */
  get isClosed(): boolean {
    return this.#life.signal.aborted;
  }

  /** The first list is shown as it comes. A later one replaces it whole, so that nothing jumps. */
  async refresh(): Promise<void> {
    this.#reading?.abort();
    if (this.#life.signal.aborted) return;
    const reading = (this.#reading = new AbortController());
    const isFirst = this.files.peek().length === 0 && !this.isComplete.peek();
    const root = this.summary.peek()?.root ?? this.request.root;
    let summary: Summary | undefined;
    let entries: ComparedFile[] = [];
    let gathering: ReturnType<typeof setTimeout> | undefined;
    const showGathered = (): void => {
      clearTimeout(gathering);
      gathering = undefined;
      if (!summary || reading.signal.aborted || entries.length === 0) return;
      this.#show(summary, this.files.peek(), entries);
      entries = [];
    };
    const sink = {
      start: (answer: Summary): void => {
        [summary, entries] = [answer, []];
        if (isFirst) this.#show(answer, [], []);
      },
      entries: (more: ComparedFile[]): void => {
        entries = entries.concat(more);
        if (!isFirst) return;
        if (this.files.peek().length < FIRST_FILES) showGathered();
        else gathering ??= setTimeout(showGathered, GATHER_MS);
      },
    };
    this.isReading.value = true;
    let error: unknown;
    await compare(this.channel, { ...this.request, root }, sink, reading.signal).catch(
      (reason: unknown) => (error = reason),
    );
    if (reading.signal.aborted) return;
    batch(() => {
      if (isFirst) showGathered();
      else if (summary && !error) this.#show(summary, [], entries, this.files.peek());
      if (!error) this.isComplete.value = true;
      this.error.value = error;
      this.isReading.value = false;
    });
  }

  /** Ends all of its requests. */
  close(): void {
    this.#life.abort();
    this.#reading?.abort();
    this.isReading.value = false;
  }

  /** Lists `entries` after `kept`, as the same objects where `earlier` has their files. */
  #show(
    summary: Summary,
    kept: FileChange[],
    entries: ComparedFile[],
    earlier: FileChange[] = [],
  ): void {
    const { channel, seen } = this;
    const repository: Repository = {
      files: channel,
      root: summary.root,
      seen,
      life: this.#life.signal,
    };
    const known = new Map(earlier.map((file) => [file.key, file]));
    const files = [...kept];
    for (const entry of entries) {
      // The key has no area, so a file keeps its place when it is staged.
      const before = files.at(-1);
      const key = before?.entry.peek().path === entry.path ? `${before.key}+` : keyOf(entry.path);
      const file = known.get(key);
      file?.update(entry);
      files.push(file ?? new FileChange(repository, key, entry));
    }
    // The request leaves first, so that the page is drawn while the answer is on its way.
    this.diffs.load(files);
    batch(() => {
      this.summary.value = summary;
      this.files.value = files;
    });
  }
}
