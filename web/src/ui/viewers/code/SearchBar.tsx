/** The bar that searches a text as the user types, with the count and the choice of a view. */

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatCount, formatSize } from "../../../model/paths/names";
import { TextButton, ToolButton } from "../controls";
import type { PageRange, SearchView, TextSearch } from "../text/search";
import type { TextSource } from "../text/source";
import { FollowButton } from "./FollowButton";
import { Bar } from "./input-bars";
import type { SourceEditor } from "./source-editor";
import { rangeAtReader } from "./use-search";
import "./search.css";

/** Each search makes the machine read the whole file, so it waits for a pause in the typing. */
const TYPING_PAUSE_MS = 150;

interface Props {
  search: TextSearch;
  editor: SourceEditor;
  source: TextSource;
  onClose: () => void;
}

/** Takes the toolbar's place. */
export function SearchBar({ search, editor, source, onClose }: Props): JSX.Element {
  const { pager } = source;
  const [query, setQuery] = useState({ pattern: "", regex: false });
  // Typing searches from where it began, however the view jumps meanwhile.
  const origin = useRef<PageRange>();
  const waiting = useRef<ReturnType<typeof setTimeout>>();
  useLayoutEffect(() => () => clearTimeout(waiting.current), []);

  const start = ({ pattern, regex }: typeof query): void => {
    clearTimeout(waiting.current);
    waiting.current = undefined;
    const following = pager?.following.peek();
    if (!origin.current || origin.current.follow || following) {
      origin.current = rangeAtReader(source, editor);
    }
    search.start(pattern, regex, search.view.peek() === "text" || following ? origin.current : {});
    if (!pattern) origin.current = undefined;
  };
  const change = (changed: typeof query): void => {
    setQuery(changed);
    if (!pager?.searcher || !changed.pattern) return start(changed);
    // The results of the pattern before must not pass for this one's.
    search.start("", false, {});
    clearTimeout(waiting.current);
    waiting.current = setTimeout(() => start(changed), TYPING_PAUSE_MS);
  };
  const step = (by: 1 | -1): void => {
    if (waiting.current || search.failure.peek()) return start(query);
    origin.current = undefined;
    const current = search.current.peek();
    const next = search.matches.find(({ index }) => index === (current?.index ?? NaN) + 1);
    if (search.view.peek() === "text" && current && editor.stepInLine(current, next, by)) return;
    void search.step(by);
  };
  const viewButton = (view: SearchView, label: string): JSX.Element => {
    const isShown = search.view.value === view;
    const toggle = (): void => {
      const following = !!pager?.following.peek();
      search.show(isShown ? "text" : view, following);
      if (isShown && !following) search.choose(search.current.peek(), "forward");
    };
    return (
      <button class="icon-button" aria-pressed={isShown} onClick={toggle}>
        {label}
      </button>
    );
  };

  const { start: from, end, size } = source.extent.value;
  const isPartial = !pager?.searcher && end - from < size;
  const [progress, failure] = [search.progress.value, search.failure.value];
  const isEmpty = search.count.value.total === 0;
  return (
    <div class="search-bar">
      {progress !== undefined && (
        <progress class="thin delayed" aria-label="Searching" value={progress} />
      )}
      {failure && <p role="alert">{failure}</p>}
      {isPartial && (
        <p class="muted">
          This covers only the {formatSize(end - from)} that are loaded, of {formatSize(size)}.
          Upgrade Transom on the machine to search all of it.
        </p>
      )}
      {pager?.searcher && pager.showsEscapes && (
        <p class="muted">The search leaves out escape codes.</p>
      )}
      <div class="search-options">
        <output class="grow muted">{summaryOf(search, isPartial)}</output>
        {progress !== undefined && (
          <span class="delayed">
            <TextButton onClick={() => search.cancel()}>Cancel</TextButton>
          </span>
        )}
        {pager?.searcher && (
          <button
            class="icon-button mono"
            aria-label=".* Regular expression"
            title="Regular expression"
            aria-pressed={query.regex}
            // The keyboard stays up for the pattern.
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => change({ ...query, regex: !query.regex })}
          >
            .*
          </button>
        )}
        {viewButton("list", "List")}
        {viewButton("filter", "Filter")}
      </div>
      <Bar
        label={isPartial ? "Search this part" : "Search"}
        value={query.pattern}
        onInput={(pattern) => change({ ...query, pattern })}
        onEnter={(shift) => step(shift ? -1 : 1)}
        onClose={onClose}
      >
        {search.view.value === "filter" && pager?.canFollow ? (
          <FollowButton pager={pager} />
        ) : (
          <>
            <ToolButton
              icon="chevronUp"
              label="Previous match"
              disabled={isEmpty}
              onClick={() => step(-1)}
            />
            <ToolButton
              icon="chevronDown"
              label="Next match"
              disabled={isEmpty}
              onClick={() => step(1)}
            />
          </>
        )}
      </Bar>
    </div>
  );
}

/** "None" is said only of text that has been searched to its end. */
function summaryOf(search: TextSearch, isPartial: boolean): string {
  if (!search.request.value) return "";
  const { total, isFinal } = search.count.value;
  if (total === 0) {
    if (isFinal && isPartial) return "None in this part";
    // A followed file's last line is searched only once it has its line feed.
    if (isFinal) return search.isFollowing ? "None yet" : "None";
    if (search.progress.value !== undefined) return "Searching…";
    return search.failure.value ? "" : "Stopped";
  }
  const all = `${total.toLocaleString("en")}${isFinal ? "" : "+"}`;
  const index = search.view.value === "filter" ? undefined : search.current.value?.index;
  if (index !== undefined) return `${(index + 1).toLocaleString("en")} of ${all}`;
  return isFinal ? formatCount(total, "line") : `${all} lines`;
}
