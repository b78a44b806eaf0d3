/** A piece of the file's text, with the matches of the search in it. */

import { type ComponentChildren, type JSX, createContext } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Span } from "../find";

/** How much of a long string is shown at first, and how much each tap adds. */
const CHARS = { first: 1000, more: 100_000 };

/** The text that all spans refer to, and the state of its search. */
export const JsonText = createContext<{ text: string; matches: Span[]; current?: Span }>({
  text: "",
  matches: [],
});

/** The current match, if it lies in `span`. */
export function useMatchIn({ from, to }: Span): Span | undefined {
  const { current } = useContext(JsonText);
  return current && current.from < to && current.to > from ? current : undefined;
}

/** A long one is cut, with a button that says so. */
export function Excerpt({ span, kind }: { span: Span; kind?: string }): JSX.Element {
  const { text, matches, current } = useContext(JsonText);
  const [length, setLength] = useState(CHARS.first);
  const match = useMatchIn(span);
  const from = match && match.to > span.from + length ? match.from - length / 2 : span.from;
  const start = Math.max(span.from, from);
  const end = Math.min(span.to, start + length);

  const pieces: ComponentChildren[] = [];
  let done = start;
  for (const each of matches.filter(({ from, to }) => from < end && to > start)) {
    const [from, to] = [Math.max(start, each.from), Math.min(end, each.to)];
    const found = text.slice(from, to);
    pieces.push(
      text.slice(done, from),
      each === current ? (
        <Current span={each}>{found}</Current>
      ) : (
        <mark class="match">{found}</mark>
      ),
    );
    done = to;
  }
  const hidden = span.to - span.from - (end - start);
  return (
    <span class={kind}>
      {start > span.from && "…"}
      {pieces}
      {text.slice(done, end)}
      {hidden > 0 && (
        <button
          class="json-rest"
          onClick={(event) => {
            event.stopPropagation();
            setLength(length + CHARS.more);
          }}
        >
          … {hidden.toLocaleString("en")} more characters
        </button>
      )}
    </span>
  );
}

function Current({ span, children }: { span: Span; children: string }): JSX.Element {
  const mark = useRef<HTMLElement>(null);
  useLayoutEffect(() => mark.current?.scrollIntoView({ block: "center" }), [span]);
  return (
    <mark ref={mark} class="match current">
      {children}
    </mark>
  );
}
