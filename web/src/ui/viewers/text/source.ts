/** Where a viewer's text comes from: a string, or a file that arrives in parts. */

import { type ReadonlySignal, signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { utf8 } from "../../../protocol/bytes";
import type { SearchEvent, SearchFile } from "../../../protocol/messages";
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

/** Some text at the start of a line. */
export interface Place {
  line: number;
  /** In a very long line, the byte of the file from which to count instead. */
  offset?: number;
  /** How many characters are wanted, if the line has that many. */
  length: number;
}

/** What to search for, and which of the matching lines to send. See spec/search.md. */
export type SearchRequest = Omit<SearchFile, "id" | "path" | "charset" | "gunzip">;

/** Runs one search. It calls `start` before any event, and again if the search starts over. */
export type Searcher = (
  request: SearchRequest,
  sink: { start(): void; events(events: SearchEvent[]): void },
  abort: AbortSignal,
) => Promise<unknown>;

/** Moves a source's buffer over a file. Each action ends the one before it, and none rejects. */
export interface Pager {
  readonly following: ReadonlySignal<boolean>;
  /** The file is being read at a place. */
  readonly seeking: ReadonlySignal<boolean>;
  /** How many of the file's bytes have had their lines counted, while a count takes its time. */
  readonly counted: ReadonlySignal<number | undefined>;
  /** Counts the times that the file was loaded, after each of which a search is out of date. */
  readonly loads: ReadonlySignal<number>;
  /** What has become of the file since the text was read. */
  readonly outdated: ReadonlySignal<"changed" | "gone" | undefined>;
  /** Why the last action failed. */
  readonly failure: ReadonlySignal<string | undefined>;
  /** False for a file that has no growing end, such as a gzipped one. */
  readonly canFollow: boolean;
  /** The text has its escape sequences in it, which `searcher` leaves out. */
  readonly showsEscapes: boolean;
  /** Searches the whole file. Undefined if the machine can't. */
  readonly searcher?: Searcher;
  /** Where in the buffer `place` begins, if it is there. */
  startOf(place: Place): number | undefined;
  /** Whether all of `place` is in the buffer, or the file ends before it. */
  holds(place: Place): boolean;
  /** Fills the buffer with `place` and what is around it. False if that failed or was ended. */
  readAt(place: Place): Promise<boolean>;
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
  /** Ends the action that is under way, and any count of lines. */
  stop(): void;
  /** Gives up on the numbers of the lines that are shown. */
  stopCounting(): void;
}

/** A viewer's `text` prop as a source, which is the same object while the prop is the same. */
export function useTextSource(text: string | TextSource): TextSource {
  return useMemo(() => (typeof text === "string" ? sourceOf(text) : text), [text]);
}

/** The string is decoded as a file would be, so that line ends and ANSI colours work alike. */
function sourceOf(text: string): TextSource {
  const buffer = new TextBuffer(Infinity);
  buffer.append(new ChunkDecoder({ charset: "utf-8" }, 0, "line").push(utf8(text), true));
  const extent = signal({ start: 0, end: buffer.end, size: buffer.end, atEnd: true });
  return { buffer, extent, loading: signal(false), openAt: "start" };
}
