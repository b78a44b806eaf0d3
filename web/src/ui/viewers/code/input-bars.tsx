/** The bars that take the toolbar's place: search, and go to line. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { LiteralInput } from "../../LiteralInput";
import { toPosition } from "../../../model/paths/position";
import { ToolButton } from "../controls";
import type { TextSource } from "../text/source";
import { topLine } from "./editor";
import type { Matches, SourceEditor } from "./source-editor";

const MAX_MATCHES = 10_000;
/** Text that streams in is searched again at this pace. */
const REFRESH_MS = 300;

interface Props {
  editor: SourceEditor;
  onClose: () => void;
}

/** Searches the text that is in memory as the user types. */
export function SearchBar({
  editor,
  source,
  onClose,
}: Props & { source: TextSource }): JSX.Element {
  const [query, setQuery] = useState("");
  const [matches, setMatches] = useState<Matches>();
  const show = (found: Matches | undefined, scroll: boolean): void => {
    setMatches(found);
    editor.showMatches(found, scroll);
  };
  // Typing searches from where it began, however the view jumps meanwhile.
  const origin = useRef(0);
  const search = (sought: string, scroll: boolean): void => {
    if (!query || !scroll) origin.current = topLine(editor.view).from;
    const from = (!scroll && editor.currentMatch) || origin.current;
    show(sought ? findMatches(source.buffer.toString(), sought, from) : undefined, scroll);
  };
  const step = (by: number): void => {
    const count = matches?.starts.length;
    if (count) show({ ...matches, current: (matches.current + by + count) % count }, true);
  };

  const { start, end, size } = source.extent.value;
  useEffect(() => {
    const timer = setTimeout(() => query && search(query, false), REFRESH_MS);
    return () => clearTimeout(timer);
  }, [start, end]);
  useEffect(() => () => editor.showMatches(undefined, false), []);

  const count = matches?.starts.length ?? 0;
  const total = count === MAX_MATCHES ? `${count}+` : count;
  return (
    <Bar
      label={end - start < size ? "Search this part" : "Search"}
      value={query}
      onInput={(sought) => {
        setQuery(sought);
        search(sought, true);
      }}
      onEnter={(shift) => step(shift ? -1 : 1)}
      onClose={onClose}
    >
      <output class="small muted">
        {matches && (count ? `${matches.current + 1}/${total}` : "None")}
      </output>
      <ToolButton
        icon="chevronUp"
        label="Previous match"
        disabled={!count}
        onClick={() => step(-1)}
      />
      <ToolButton icon="chevronDown" label="Next match" disabled={!count} onClick={() => step(1)} />
    </Bar>
  );
}

/** Capitals in the query make case matter. With too many matches, those from `from` on are kept. */
function findMatches(text: string, query: string, from: number): Matches {
  const literal = query.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const pattern = new RegExp(literal, query === query.toLowerCase() ? "gi" : "g");
  const collect = (start: number, end: number, room: number): number[] => {
    const starts: number[] = [];
    pattern.lastIndex = start;
    for (let match; starts.length < room && (match = pattern.exec(text)) && match.index < end;) {
      starts.push(match.index);
    }
    return starts;
  };
  const after = collect(from, text.length, MAX_MATCHES);
  const before = collect(0, from, MAX_MATCHES - after.length);
  const current = after.length > 0 ? before.length : 0;
  return { starts: [...before, ...after], length: query.length, current };
}

/** Goes to a line, typed as `12` or `12:5`. */
export function LineBar({ editor, onClose }: Props): JSX.Element {
  const [typed, setTyped] = useState("");
  const numbers = /^(\d+)(?::(\d+))?$/.exec(typed.replace(/[\s,]/g, ""));
  const position = numbers ? toPosition(numbers) : undefined;
  const go = (): void => {
    if (!position) return;
    onClose();
    editor.goTo(position);
  };
  return (
    <Bar
      label="Line number"
      numeric
      value={typed}
      onInput={setTyped}
      onEnter={go}
      onClose={onClose}
    >
      <button class="button quiet" disabled={!position} onClick={go}>
        Go
      </button>
    </Bar>
  );
}

interface BarProps {
  label: string;
  numeric?: boolean;
  value: string;
  onInput: (value: string) => void;
  onEnter: (shift: boolean) => void;
  onClose: () => void;
  children: ComponentChildren;
}

function Bar({
  label,
  numeric,
  value,
  onInput,
  onEnter,
  onClose,
  children,
}: BarProps): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") onClose();
    else if (event.key === "Enter" && event.target === field.current) onEnter(event.shiftKey);
    else return;
    event.preventDefault();
  };
  return (
    <div class="viewer-toolbar input-bar" onKeyDown={onKeyDown}>
      <LiteralInput
        inputRef={field}
        aria-label={label}
        placeholder={label}
        inputMode={numeric ? "numeric" : "search"}
        enterKeyHint={numeric ? "go" : "search"}
        value={value}
        onText={onInput}
      />
      {children}
      <ToolButton icon="close" label="Done" onClick={onClose} />
    </div>
  );
}
