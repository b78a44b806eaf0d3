/** One page of a search's matching lines, over the text. A tap on a line shows it there. */

import type { JSX } from "preact";
import { useCallback, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { printable } from "../../../model/paths/names";
import type { FoundLine } from "../../../protocol/messages";
import { isCounted } from "../text/buffer";
import { type Row, type TextSearch, isSameLine } from "../text/search";
import type { SourceEditor } from "./source-editor";

const AT_BOTTOM_PX = 24;

/** Shows context in the search's "list" view, and only the matching lines in its "filter" view. */
export function MatchList(props: { search: TextSearch; editor: SourceEditor }): JSX.Element {
  const { search, editor } = props;
  const list = useRef<HTMLDivElement>(null);
  const isFilter = search.view.value === "filter";
  const rows = search.rows.value.filter((row) => !isFilter || !isContext(row));
  const current = isFilter ? undefined : search.current.value;
  const { matches } = search;
  const before = matches[0]?.index ?? 0;
  const after = matches.length > 0 ? search.count.value.total - before - matches.length : 0;

  /** What stays in view as rows arrive, until the user scrolls. */
  const anchor = useRef<"current" | "top" | "bottom" | undefined>("current");
  useLayoutEffect(() => {
    const element = list.current;
    if (!element) return;
    if (search.isFollowing && anchor.current === "current") anchor.current = "bottom";
    if (anchor.current === "top") element.scrollTop = 0;
    else if (anchor.current === "bottom") element.scrollTop = element.scrollHeight;
    else if (anchor.current) showRow(element.querySelector("[aria-current=true]"));
  }, [search.rows.value, isFilter]);
  useLayoutEffect(() => {
    anchor.current = "current";
    showRow(list.current?.querySelector("[aria-current=true]"));
  }, [current?.line, current?.offset]);

  const onScroll = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    const { scrollTop, scrollHeight, clientHeight } = currentTarget;
    const isAtBottom = scrollHeight - scrollTop - clientHeight < AT_BOTTOM_PX;
    if (search.isFollowing) anchor.current = isAtBottom ? "bottom" : undefined;
    else if (anchor.current !== "current" && scrollTop > 0 && !isAtBottom)
      anchor.current = undefined;
  };
  const open = useCallback(
    (row: FoundLine): void => {
      search.show("text", false);
      if (isContext(row)) editor.goTo({ line: row.line });
      else search.choose(row, "forward");
    },
    [search, editor],
  );
  const pageButton = (by: 1 | -1, count: number, word: string): JSX.Element | false =>
    count > 0 && (
      <button
        class="button quiet"
        onClick={() => {
          anchor.current = by > 0 ? "top" : "bottom";
          search.turnPage(by);
        }}
      >
        {count.toLocaleString("en")} {word}
      </button>
    );

  const sinceReset = rows.lastIndexOf("reset");
  return (
    <div
      ref={list}
      class="match-list"
      role="group"
      aria-label="Matching lines"
      tabIndex={0}
      onScroll={onScroll}
    >
      {pageButton(-1, before, "earlier")}
      {rows.map((row, index) => {
        const previous = rows[index - 1];
        if (row === "reset") {
          return (
            <p key={index} class="divider">
              The file was truncated or replaced here.
            </p>
          );
        }
        return (
          <MatchRow
            key={row}
            row={row}
            isCurrent={index > sinceReset && isSameLine(row, current)}
            isAfterGap={!isFilter && typeof previous === "object" && row.line > previous.line + 1}
            onOpen={index > sinceReset ? open : undefined}
          />
        );
      })}
      {pageButton(1, after, "later")}
    </div>
  );
}

const isContext = (row: Row): boolean => row !== "reset" && row.index === undefined;

const showRow = (row?: Element | null): void => row?.scrollIntoView({ block: "center" });

interface RowProps {
  row: FoundLine;
  isCurrent: boolean;
  isAfterGap: boolean;
  /** Absent for a line of a file that has been replaced since. */
  onOpen?: (row: FoundLine) => void;
}

/** While following, the list is drawn again for each new line, and its other rows needn't be. */
function MatchRow(props: RowProps): JSX.Element {
  return useMemo(() => drawRow(props), Object.values(props));
}

function drawRow({ row, isCurrent, isAfterGap, onOpen }: RowProps): JSX.Element {
  const { line, text, matches, column, offset, isCut } = row;
  const part = (from = 0, to?: number): string =>
    text.slice(from, to).split("\t").map(printable).join("\t");
  const Tag = onOpen && !isContext(row) ? "button" : "div";
  return (
    <Tag
      class={`match-row ${isContext(row) ? "muted" : ""} ${isAfterGap ? "after-gap" : ""}`}
      aria-current={isCurrent}
      onClick={onOpen && (() => onOpen(row))}
    >
      {isCounted(line) && <span class="muted">{line}</span>}
      <span>
        {(!!column || offset !== undefined) && "…"}
        {matches.flatMap(([from, to], index) => [
          part(matches[index - 1]?.[1], from),
          <mark key={index} class="match">
            {part(from, to)}
          </mark>,
        ])}
        {part(matches.at(-1)?.[1])}
        {isCut && "…"}
      </span>
    </Tag>
  );
}
