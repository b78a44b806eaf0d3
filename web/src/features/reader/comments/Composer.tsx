/** The field in which a comment is written. It isn't modal, so the lines can still be scrolled. */

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Comment, Comments } from "../../../model/comments";
import { placeOf } from "../../../model/draft/review";
import { directoryOf } from "../../../model/paths/names";
import { keepFocus } from "../../../ui/keep-focus";
import { toast } from "../../../ui/toast";

/** Adds, changes or deletes one comment. Ctrl or Cmd with Enter keeps it, and Escape cancels. */
export function Composer(props: { comments: Comments; comment: Comment }): JSX.Element {
  const { comments, comment } = props;
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    // Another tab's composer opens here too, and must not raise this one's keyboard.
    if (document.hasFocus()) field.current?.focus({ preventScroll: true });
  }, [comment.id, comment.from, comment.to]);
  const earlier = comments.all.value.find(({ id }) => id === comment.id);
  const isBlank = !comment.text.trim();

  const cancel = (): void => {
    const run = comments.cancel();
    if (isBlank || comment.text === earlier?.text) return;
    toast(earlier ? "The comment is as it was." : "Comment discarded.", { label: "Undo", run });
  };
  const remove = (): void => toast("Comment deleted.", { label: "Undo", run: comments.delete() });
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    if (event.key === "Escape") cancel();
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) comments.finish();
    else return;
    event.preventDefault();
  };
  return (
    <div class="comment-composer" onKeyDown={onKeyDown}>
      <textarea
        ref={field}
        class="field"
        rows={2}
        aria-label="Comment"
        placeholder="Comment"
        value={comment.text}
        onInput={(event) => comments.type(event.currentTarget.value)}
      />
      {comments.isUnstored && (
        <p class="error" role="status">
          The browser can’t store this, so a reload would lose it.
        </p>
      )}
      <div class="comment-buttons" onMouseDown={keepFocus}>
        <span class="grow directory-label clip">
          <bdi dir="ltr">{placeOf(comment, directoryOf(comment.path))}</bdi>
        </span>
        {earlier && (
          <button class="button quiet danger" onClick={remove}>
            Delete
          </button>
        )}
        <button class="button quiet" onClick={cancel}>
          Cancel
        </button>
        <button class="button primary" disabled={isBlank} onClick={() => comments.finish()}>
          {earlier ? "Change" : "Add comment"}
        </button>
      </div>
    </div>
  );
}
