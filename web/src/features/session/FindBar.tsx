/** Searches a session's history, from the newest line upwards. */

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { SearchResult } from "../../model/terminal/history-search";
import { HISTORY_QUERY } from "../../protocol/generated/limits";
import { Icon } from "../../ui/Icon";
import { LiteralInput } from "../../ui/LiteralInput";
import { keepFocus } from "../../ui/keep-focus";
import { Finder } from "../../ui/terminal/finder";
import type { TerminalView } from "../../ui/terminal/view";
import "./find-bar.css";

/** The limit is in bytes, and a unit of a JavaScript string takes at most three. */
const MAX_QUERY_LENGTH = Math.floor(HISTORY_QUERY / 3);

interface Props {
  view: TerminalView;
  onClose: () => void;
}

/** Takes the place of the page's header while the user searches. */
export function FindBar({ view, onClose }: Props): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState("");
  const finder = useMemo(() => new Finder(view), []);
  useLayoutEffect(() => () => finder.dispose(), []);
  useEffect(() => field.current?.focus(), []);

  const result = finder.search.result.value;
  const older = (): void => finder.search.step(-1);
  const newer = (): void => finder.search.step(1);
  return (
    <div class="find" role="search">
      <LiteralInput
        inputRef={field}
        aria-label="Find in history"
        placeholder="Find in history"
        enterkeyhint="search"
        maxLength={MAX_QUERY_LENGTH}
        value={query}
        onText={(text) => {
          setQuery(text);
          finder.find(text);
        }}
        onKeyDown={({ key, shiftKey }) => {
          if (key === "Enter") (shiftKey ? newer : older)();
          if (key === "Escape") onClose();
        }}
      />
      <output>
        {result && describeCount(result)}
        {result && finder.partial.value && <small class="partial"> in the loaded part</small>}
      </output>
      <button class="icon-button" aria-label="Older match" onMouseDown={keepFocus} onClick={older}>
        <Icon name="chevronUp" />
      </button>
      <button class="icon-button" aria-label="Newer match" onMouseDown={keepFocus} onClick={newer}>
        <Icon name="chevronDown" />
      </button>
      <button class="icon-button" aria-label="Stop finding" onClick={onClose}>
        <Icon name="close" />
      </button>
    </div>
  );
}

function describeCount({ total, number }: SearchResult): string {
  if (total === 0) return "None";
  return number ? `${number} of ${total}` : `${total} found`;
}
