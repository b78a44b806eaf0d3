/** The bars under the changed files. */

import type { JSX } from "preact";
import { commentsOf } from "../../../model/comments";
import { Icon } from "../../../ui/Icon";
import { TextButton, TextSizeButtons, Toolbar, WrapButton } from "../../../ui/viewers/controls";
import { CommentBar } from "../comments/CommentBar";
import { CommitBar } from "../commit/CommitBar";
import { usePage } from "../page-parts";
import { useChanges } from "./actions";
import { SelectionBar } from "./line-actions";
import { selectedRows } from "./selection";

/** Room is short on a phone, so a selection or a comment that is being written hides the others. */
export function Footer({ onShowFiles }: { onShowFiles: () => void }): JSX.Element {
  const { reader } = usePage();
  const { list, selection } = useChanges();
  const files = list.files.value;
  const selected = selection.value;
  const rows = selected ? selectedRows(selected) : [];
  const isComposing = commentsOf(reader.session).composing.value !== undefined;
  if (selected && rows.length > 0 && !isComposing)
    return <SelectionBar file={selected.file} rows={rows} />;

  const summary = list.summary.value;
  const [seen, count] = [list.seenCount, list.count].map(({ value }) => value.toLocaleString("en"));
  return (
    <div class="change-footer">
      <CommentBar />
      {!isComposing && summary?.staged !== undefined && (
        <CommitBar
          root={summary.root}
          staged={summary.staged}
          stagedCount={files.filter((file) => file.entry.value.area === "staged").length}
          stagedInPart={[...list.splitPaths.value]}
          operation={summary.operation}
          isListed={list.isComplete.value}
          onDone={() => void list.refresh()}
        />
      )}
      {!isComposing && files.length > 0 && (
        <Toolbar>
          <TextButton onClick={onShowFiles}>
            <Icon name="outline" /> {seen} of {count} seen
          </TextButton>
          <WrapButton />
          <TextSizeButtons />
        </Toolbar>
      )}
    </div>
  );
}
