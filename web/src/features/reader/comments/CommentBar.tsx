/** The foot of a page on which lines can be commented: the composer, or the count of comments. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { commentsOf } from "../../../model/comments";
import { formatCount } from "../../../model/paths/names";
import { touchFirst } from "../../../platform/storage/preferences";
import { Sheet } from "../../../ui/Sheet";
import { toast, toastError } from "../../../ui/toast";
import { usePage } from "../page-parts";
import { CommentView } from "./CommentView";
import { Composer } from "./Composer";
import "./comments.css";

/** Put it last in a page. `commentsOf(session).begin(lines)` opens its composer. */
export function CommentBar(): JSX.Element | null {
  const { reader, covered } = usePage();
  const comments = commentsOf(reader.session);
  const [isListed, setListed] = useState(false);
  const [all, composing] = [comments.all.value, comments.composing.value];
  if (composing && !covered) return <Composer comments={comments} comment={composing} />;
  if (all.length === 0) return null;

  const addToMessage = (): void => {
    try {
      comments.addToMessage();
    } catch (error) {
      return toastError(error);
    }
    if (reader.session.exit) toast("The comments are in the message box of the ended session.");
    if (reader.covering.peek()) reader.pages.close();
    if (!touchFirst) document.querySelector<HTMLElement>('[aria-label="Message"]')?.focus();
  };
  const count = formatCount(all.length, "comment");
  return (
    <div class="comment-bar">
      <button class="button quiet" onClick={() => setListed(true)}>
        {count}
      </button>
      <span class="grow error" role="status">
        {comments.isUnstored && "Not stored: a reload would lose this."}
      </span>
      <button class="button primary" onClick={addToMessage}>
        Add to message
      </button>
      {isListed && (
        <Sheet title={count} onClose={() => setListed(false)}>
          <div class="stack" onClick={() => comments.composing.peek() && setListed(false)}>
            {all.map((comment) => (
              <CommentView key={comment.id} comment={comment} withPlace />
            ))}
          </div>
        </Sheet>
      )}
    </div>
  );
}
