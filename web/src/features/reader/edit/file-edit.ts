/**
 * The edit of one file, without the DOM.
 *
 * `base` is the file as it was last read or written, and `text` what the user has made of it. A save
 * names `base` by its hash, so the daemon refuses it if the file has changed. That other content
 * becomes `theirs`, until the user has chosen between the two or combined them.
 */

import { batch, computed, signal } from "@preact/signals";
import { printable } from "../../../model/paths/names";
import type { Bytes } from "../../../protocol/bytes";
import { messageOf } from "../../../protocol/errors";
import { SAVED_FILE } from "../../../protocol/generated/limits";
import { encodingName } from "../file/encoding-name";
import { combine } from "./combine";
import { EditKeeper } from "./edit-keeper";
import { type Content, Unencodable, areEqual, decode, encode } from "./encoding";
import { separatorOf } from "./line-ends";
import { LARGEST, type RemoteFile } from "./remote-file";
import { type StoredEdit, applied, differenceOf } from "./stored-edit";

/** A content that the file has had. */
export interface Version {
  bytes: Bytes;
  content: Content;
  /** Whether encoding `content` gives `bytes`. */
  isExact: boolean;
}

/** How a save ended. `problem` has the reason for "failed". */
export type SaveResult = "saved" | "conflict" | "failed";

/** One file's edit, which is stored under `key` while it is unsaved. */
export class FileEdit {
  /** Undefined until the file has been read, or an edit of it found in storage. */
  readonly base = signal<Version | undefined>(undefined);
  /** With each line's own ending. Change it with `type`. */
  readonly text = signal("");
  /** What the file has become, while that differs from both `base` and `text`. */
  readonly theirs = signal<Version | undefined>(undefined);
  readonly isSaving = signal(false);
  /** Why the last save failed. */
  readonly problem = signal<string | undefined>(undefined);
  /** Why the file could not be read the last time. */
  readonly readError = signal<unknown>(undefined);
  /** Whether the file may not hold `text`. */
  readonly isUnsaved = computed(() => {
    const base = this.base.value?.content.text;
    return base !== undefined && (this.text.value !== base || this.#sent.value !== undefined);
  });
  /** Why no save can work, if that is known. */
  readonly whyReadOnly = computed(() => this.#refusal.value ?? whyInexact(this.base.value));
  /** `text` with their changes too, if the two touch different lines. */
  readonly combined = computed(() => {
    const [base, theirs] = [this.base.value, this.theirs.value];
    if (!base || !theirs?.isExact) return undefined;
    return combine(base.content.text, this.text.value, theirs.content.text);
  });
  readonly keeper: EditKeeper;
  readonly #life = new AbortController();
  readonly #refusal = signal<string | undefined>(undefined);
  /** The text of a save that has left, and whose outcome is not known. */
  readonly #sent = signal<string | undefined>(undefined);
  #chosenCharset?: string;
  #reading?: AbortController;
  #saving?: AbortController;

  constructor(
    private readonly file: RemoteFile,
    key: string,
  ) {
    const restore = (stored?: StoredEdit): void => this.#restore(stored);
    this.keeper = new EditKeeper(key, () => this.#toStored(), restore, this.#life.signal);
    this.keeper.sync();
  }

  /** Reads the file, and takes up any change to it. An unsaved edit keeps its own `charset`. */
  async refresh(charset?: string): Promise<void> {
    if (this.isSaving.peek()) return;
    if (charset && !this.isUnsaved.peek()) this.#chosenCharset = charset;
    this.#reading?.abort();
    const { signal: abort } = (this.#reading = new AbortController());
    try {
      const [found, refusal] = await Promise.all([this.#read(abort), this.file.whyReadOnly(abort)]);
      this.#catchUp(abort);
      batch(() => {
        [this.#refusal.value, this.readError.value] = [refusal, undefined];
        this.#meet(found);
      });
    } catch (error) {
      if (!abort.aborted) this.readError.value = error;
    } finally {
      if (!abort.aborted) this.#reading = undefined;
    }
  }

  /** Replaces the text. */
  type(text: string): void {
    this.text.value = text;
    this.keeper.storeSoon();
  }

  /**
   * Writes the text as it is now, over `base` or else over a `theirs` that the user has seen. It
   * waits for a connection. Gives undefined if a save is under way already, or it is cancelled.
   */
  async save(over = this.base.peek()): Promise<SaveResult | undefined> {
    if (!over || this.isSaving.peek()) return undefined;
    this.#reading?.abort();
    const { signal: abort } = (this.#saving = new AbortController());
    [this.isSaving.value, this.problem.value] = [true, undefined];
    try {
      return await this.#write(this.text.peek(), over, abort);
    } catch (error) {
      if (abort.aborted) return undefined;
      this.problem.value = messageOf(error);
      return "failed";
    } finally {
      if (!abort.aborted) {
        this.isSaving.value = false;
        this.#store();
      }
    }
  }

  /** Stops waiting for a save. One that has left may still be written. */
  cancelSave(): void {
    this.#saving?.abort();
    this.isSaving.value = false;
  }

  /** Goes on from `theirs`, or else from `base`, with `text` or else without any edit. */
  resolve(text?: string): void {
    const version = this.theirs.peek() ?? this.base.peek();
    if (!version) return;
    this.cancelSave();
    this.problem.value = undefined;
    this.#rebase(version, text ?? version.content.text);
    this.#store();
  }

  /** Reads and stores nothing more. */
  dispose(): void {
    this.#reading?.abort();
    this.#life.abort();
  }

  async #write(text: string, over: Version, abort: AbortSignal): Promise<SaveResult> {
    const base = this.base.peek() ?? over;
    if (!base.isExact) throw new Error(whyInexact(base));
    const mine = versionToSave({ ...base.content, text });
    const earlier = this.#sent.peek();
    this.#sent.value = text;
    this.#store();
    const outcome = await this.file.write(over.bytes, mine.bytes, abort).catch((error: unknown) => {
      this.#catchUp(abort);
      this.#sent.value = earlier;
      throw error;
    });
    this.#catchUp(abort);
    if (outcome === "written") {
      this.#refusal.value = this.readError.value = undefined;
      this.#rebase(mine, this.text.peek());
      return "saved";
    }
    this.#sent.value = earlier;
    const found = await this.#read(abort).finally(() => this.#catchUp(abort));
    if (areEqual(found.bytes, over.bytes)) throw new Error("The file is changing. Try again.");
    // What changed it was an earlier save of this edit, whose answer was lost.
    if (found.isExact && found.content.text === earlier) {
      this.#rebase(found, this.text.peek());
      return this.#write(text, found, abort);
    }
    this.theirs.value = found;
    return "conflict";
  }

  /** Call after each wait. Throws if the work was cancelled, or another tab has overtaken it. */
  #catchUp(abort: AbortSignal): void {
    if (!abort.aborted) this.keeper.sync();
    abort.throwIfAborted();
  }

  async #read(abort: AbortSignal): Promise<Version> {
    const { bytes, charset: detected } = await this.file.read(abort);
    const base = this.base.peek();
    // A legacy encoding is a guess, which a small change to the file can tip.
    const staysLegacy = base && ![base.content.charset, detected].some((c) => c.startsWith("utf-"));
    const isSame = base && areEqual(base.bytes, bytes);
    const charset = staysLegacy || isSame ? base.content.charset : detected;
    return { bytes, ...decode(bytes, this.#chosenCharset ?? charset) };
  }

  /** Takes up what the file was found to hold. */
  #meet(found: Version): void {
    const [base, text] = [this.base.peek(), this.text.peek()];
    const isOwn = found.isExact && [text, this.#sent.peek()].includes(found.content.text);
    if (!base || !this.isUnsaved.peek()) return this.#rebase(found, found.content.text);
    if (areEqual(found.bytes, base.bytes)) return void (this.theirs.value = undefined);
    if (!isOwn) return void (this.theirs.value = found);
    this.#rebase(found, text);
    this.#store();
  }

  #rebase(base: Version, text: string, sent?: string): void {
    batch(() => {
      [this.base.value, this.text.value] = [base, text];
      [this.theirs.value, this.#sent.value] = [undefined, sent];
    });
  }

  #store(): void {
    this.keeper.storeSoon();
    this.keeper.sync();
  }

  #toStored(): StoredEdit | undefined {
    const [base, sent] = [this.base.peek()?.content, this.#sent.peek()];
    if (!base || !this.isUnsaved.peek()) return undefined;
    const edited = differenceOf(base.text, this.text.peek());
    return { base, edited, sent: sent === undefined ? undefined : differenceOf(base.text, sent) };
  }

  /** Takes up the edit from before a reload, or from another tab. */
  #restore(stored: StoredEdit | undefined): void {
    // The answer to a save or a read that is under way would be about an older edit.
    const wasWaiting = this.isSaving.peek() || this.#reading !== undefined;
    this.cancelSave();
    if (!stored) {
      // The other tab has saved or discarded it, and the file tells which.
      const base = this.base.peek();
      if (base) this.#rebase(base, base.content.text);
      return void this.refresh();
    }
    const { base: content, edited, sent } = stored;
    const base = { content, bytes: encode(content), isExact: true };
    this.#rebase(base, applied(content.text, edited), sent && applied(content.text, sent));
    if (wasWaiting) void this.refresh();
  }
}

function whyInexact(version?: Version): string | undefined {
  if (!version || version.isExact) return undefined;
  const { text, charset } = version.content;
  const [name, invalid] = [encodingName(charset), text.indexOf("\ufffd")];
  return invalid < 0
    ? `Saving as ${name} would change bytes that you didn’t edit.`
    : `Line ${lineAt(text, invalid)} has bytes that aren’t ${name}, and saving would change them.`;
}

const lineAt = (text: string, index: number): number =>
  text.slice(0, index).split(separatorOf(text)).length;

/** Throws an error that says why, if `content` can't be saved. */
function versionToSave(content: Content): Version {
  const { text, charset } = content;
  try {
    const bytes = encode(content);
    if (bytes.length <= SAVED_FILE) return { bytes, content, isExact: true };
  } catch (error) {
    if (!(error instanceof Unencodable)) throw error;
    const code = error.character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    const line = lineAt(text, error.index);
    const character = `“${printable(error.character)}” (U+${code})`;
    const message = `Line ${line} has ${character}, which ${encodingName(charset)} lacks.`;
    throw new Error(message, { cause: error });
  }
  throw new Error(`The file would have more than ${LARGEST}.`);
}
