/** The scrolling list of a conversation's items. */

import { useSignal, useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { ConversationFeed } from "../../model/conversation/feed";
import type { ConversationSearch, SearchMatch } from "../../model/conversation/search";
import type { Item, Transcript } from "../../model/conversation/transcript";
import { touchFirst } from "../../platform/storage/preferences";
import { Icon } from "../../ui/Icon";
import { keepFocus } from "../../ui/keep-focus";
import { ItemRow } from "./ItemRow";
import { markMatches, unmarkMatches } from "./matches";
import type { Paths } from "./path-links";
import { ScrollWindow } from "./scroll-window";

interface Props {
  feed: ConversationFeed;
  transcript: Transcript;
  search: ConversationSearch;
  paths: Paths;
  /** The session's directory. */
  cwd: string;
  /** When this becomes true, the list jumps to its end. */
  sending: boolean;
}

/** Opens at the end. It serves one origin of a transcript, so give it that as its `key`. */
export function ItemList({ feed, transcript, search, paths, cwd, sending }: Props): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const view = useMemo(() => new ScrollWindow(() => feed.loadOlder()), []);
  const unfolded = useSignal<ReadonlySet<number>>(new Set());
  /** It is folded again at the next match, or each letter of a query would leave one open. */
  const unfoldedForMatch = useRef<number>();
  const toggled = useRef<number>();
  /** The match that has been given a row, and the last that was scrolled to. */
  const shownMatch = useSignal<SearchMatch | undefined>(undefined);
  const revealed = useRef<SearchMatch>();

  useLayoutEffect(() => {
    if (!scroller.current || !list.current) return;
    // Keys then scroll it. The focus is never taken from a field or a button.
    if (!touchFirst && document.activeElement?.contains(scroller.current)) scroller.current.focus();
    return view.mount(scroller.current, list.current);
  }, []);
  useLayoutEffect(() => void (sending && view.jumpToEnd()), [sending]);
  useSignalEffect(() => {
    const match = search.current.value;
    shownMatch.value = match?.origin === transcript.origin ? match : undefined;
    if (match?.origin !== transcript.origin) return;
    view.include(match.item);
    const numbers = new Set(unfolded.peek());
    if (unfoldedForMatch.current !== undefined) numbers.delete(unfoldedForMatch.current);
    unfoldedForMatch.current = numbers.has(match.item) ? undefined : match.item;
    unfolded.value = numbers.add(match.item);
  });

  const [pattern, match] = [search.pattern.value, shownMatch.value];
  const mark = (): Range | Element | undefined => {
    const row = match && view.rowOf(match.item);
    if (!pattern || !list.current) return undefined;
    return markMatches(list.current.children, pattern, row, match?.nth ?? 0) ?? row;
  };
  useLayoutEffect(() => {
    view.settle();
    if (toggled.current !== undefined) view.showToggled(toggled.current);
    toggled.current = undefined;
    if (!pattern || !list.current) return;
    const target = mark();
    if (target && match !== revealed.current) view.reveal(target);
    revealed.current = match;
    // Colours and links arrive later, and replace the nodes that were marked.
    const observer = new MutationObserver(mark);
    observer.observe(list.current, { childList: true, subtree: true });
    return () => {
      observer.disconnect();
      unmarkMatches();
    };
  });

  const toggle = (number: number): void => {
    const numbers = new Set(unfolded.peek());
    if (!numbers.delete(number)) numbers.add(number);
    view.stay();
    toggled.current = number;
    unfolded.value = numbers;
  };
  const row = (item: Item, number: number): JSX.Element => (
    <ItemRow
      key={number}
      item={item}
      result={transcript.resultOf(item)}
      paths={paths}
      cwd={cwd}
      unfolded={unfolded.value.has(number)}
      onToggle={() => toggle(number)}
    />
  );
  const { first, items, whole } = transcript;
  const { from, to } = view.plan(transcript);
  return (
    <div class="conversation-list">
      <div
        ref={scroller}
        class="conversation-scroller"
        role="group"
        aria-label="Messages"
        tabIndex={0}
      >
        {(!whole || from > first) && (
          <Earlier feed={feed} live={feed.live.value} failure={feed.olderFailure.value} />
        )}
        <div ref={list} class="conversation-items">
          {items.slice(from - first, to - first).map((item, index) => row(item, from + index))}
        </div>
      </div>
      {!view.following.value && (
        <div class="floating bottom" onMouseDown={keepFocus}>
          <button class="pill jump" aria-label="Jump to the end" onClick={() => view.jumpToEnd()}>
            <Icon name="down" size={20} />
          </button>
        </div>
      )}
    </div>
  );
}

/** The list reads the feed's signals for this, so that it keeps its place when this changes. */
function Earlier(props: { feed: ConversationFeed; live: boolean; failure?: string }): JSX.Element {
  const { feed, live, failure } = props;
  return (
    <div class="conversation-earlier">
      {failure ? (
        <>
          <p role="alert">Earlier messages could not be read. {failure}</p>
          <button class="button quiet" onClick={() => feed.retryOlder()}>
            Try again
          </button>
        </>
      ) : (
        <p>{live ? "Loading earlier messages…" : "Earlier messages can’t be loaded just now."}</p>
      )}
    </div>
  );
}
