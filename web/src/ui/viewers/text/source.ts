/** Where a viewer's text comes from: a string, or a file that arrives in parts. */

import { type ReadonlySignal, signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { utf8 } from "../../../protocol/bytes";
import { TextBuffer } from "./buffer";
import { ChunkDecoder } from "./decoder";

/** Which bytes of a text are in memory. */
export interface Extent {
  start: number;
  end: number;
  /** The size of the whole text. */
  size: number;
  /** Nothing is known to come after `end`. */
  atEnd: boolean;
}

/** Text that may still be arriving, and of which only a part may be in memory. */
export interface TextSource {
  readonly buffer: TextBuffer;
  /** Gets a new value whenever the buffer changes. */
  readonly extent: ReadonlySignal<Extent>;
  readonly loading: ReadonlySignal<boolean>;
  /** Where to scroll when the buffer is filled anew. Undefined until there is text. */
  readonly openAt?: "start" | "end" | "as before";
  /** Absent if the buffer has the whole text, and that never changes. */
  readonly pager?: Pager;
}

/** Moves a source's buffer over a file. Each action ends the one before it, and none rejects. */
export interface Pager {
  readonly following: ReadonlySignal<boolean>;
  /** `readToLine` is counting lines. */
  readonly seeking: ReadonlySignal<boolean>;
  /** The followed file was truncated or replaced. */
  readonly wasReset: ReadonlySignal<boolean>;
  /** Why the last action failed. */
  readonly failure: ReadonlySignal<string | undefined>;
  /** Whether all of `line` is in the buffer, or the file ends before it. */
  hasLine(line: number): boolean;
  /** Reads on until `hasLine`. Only counting from the start tells where a line is. */
  readToLine(line: number): Promise<void>;
  /** Replaces the buffer with the start of the file. */
  toStart(): Promise<void>;
  /** Replaces the buffer with the end of the file. */
  toEnd(): Promise<void>;
  /** Reads the part that comes after the buffer. */
  pageForward(): Promise<void>;
  /** Reads the part that comes before the buffer. */
  pageBack(): Promise<void>;
  /** Jumps to the end, and adds whatever is appended to the file until `stop`. */
  follow(): Promise<void>;
  /** Ends the action that is under way. */
  stop(): void;
}

/** A viewer's `text` prop as a source, which is the same object while the prop is the same. */
export function useTextSource(text: string | TextSource): TextSource {
  return useMemo(() => (typeof text === "string" ? sourceOf(text) : text), [text]);
}

/** The string is decoded as a file would be, so that line ends and ANSI colours work alike. */
function sourceOf(text: string): TextSource {
  const buffer = new TextBuffer(Infinity);
  buffer.append(new ChunkDecoder("utf-8", 0, true).push(utf8(text), true));
  const extent = signal({ start: 0, end: buffer.end, size: buffer.end, atEnd: true });
  return { buffer, extent, loading: signal(false), openAt: "start" };
}
