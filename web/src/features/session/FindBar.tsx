/** Searches a session's history, from the newest line upwards. */

import { SearchAddon } from "@xterm/addon-search";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Icon } from "../../ui/Icon";
import { LiteralInput } from "../../ui/LiteralInput";
import type { TerminalView } from "../../ui/terminal/view";
import { keepFocus } from "../../ui/keep-focus";

const OPTIONS = {
  decorations: {
    matchBorder: "#c98a22",
    activeMatchBackground: "#f2b04a",
    matchOverviewRuler: "#c98a22",
    activeMatchColorOverviewRuler: "#f2b04a",
  },
};

interface Props {
  view: TerminalView;
  onClose: () => void;
}

/** Takes the place of the page's header while the user searches. */
export function FindBar({ view, onClose }: Props): JSX.Element {
  const { terminal } = view.attachment.screen.value;
  const field = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState("");
  const [found, setFound] = useState({ resultIndex: -1, resultCount: 0 });
  const search = useMemo(() => new SearchAddon(), [terminal]);

  useLayoutEffect(() => {
    terminal.loadAddon(search);
    search.onDidChangeResults(setFound);
    view.finding = true;
    view.attachment.fetchHistory();
    return () => {
      view.finding = false;
      search.dispose();
      view.terminal.clearSelection();
    };
  }, [search]);
  useEffect(() => field.current?.focus(), []);
  useEffect(() => {
    terminal.clearSelection();
    search.findPrevious(query, OPTIONS);
  }, [search, query]);

  const older = (): void => void search.findPrevious(query, OPTIONS);
  const newer = (): void => void search.findNext(query, OPTIONS);
  const { resultIndex, resultCount } = found;
  const count = resultIndex < 0 ? `${resultCount}+` : `${resultIndex + 1} of ${resultCount}`;
  return (
    <div class="find" role="search">
      <LiteralInput
        inputRef={field}
        aria-label="Find in history"
        placeholder="Find in history"
        enterkeyhint="search"
        value={query}
        onText={setQuery}
        onKeyDown={({ key, shiftKey }) => {
          if (key === "Enter") (shiftKey ? newer : older)();
          if (key === "Escape") onClose();
        }}
      />
      <output>{query && (resultCount === 0 ? "None" : count)}</output>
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
