/** A comment, as it is shown under its lines. */

import type { JSX } from "preact";
import { type Comment, type Comments, commentsOf } from "../../../model/comments";
import { placeOf } from "../../../model/draft/review";
import { usePage } from "../page-parts";
import "./comments.css";

interface Props {
  comment: Comment;
  /** Also names the file and quotes the lines, for where they are not shown. */
  withPlace?: boolean;
}

/** A tap opens the comment in the composer of the page's `CommentBar`. */
export function CommentView(props: Props): JSX.Element {
  const { session } = usePage().reader;
  return <CommentCard {...props} comments={commentsOf(session)} directory={session.info?.cwd} />;
}

/** `CommentView` for where there is no page context, as in an editor's widget. */
export function CommentCard(
  props: Props & { comments: Comments; directory?: string },
): JSX.Element {
  const { comment, comments, withPlace, directory } = props;
  const { id, from, to, quote, text } = comment;
  const lines = from === to ? `Line ${from}` : `Lines ${from}–${to}`;
  return (
    <button class="comment" onClick={() => comments.reopen(id)}>
      <span class="comment-place clip">{withPlace ? placeOf(comment, directory) : lines}</span>
      {withPlace && <span class="comment-quote clip mono">{quote[0]?.trim()}</span>}
      <span class="comment-text">{text}</span>
    </button>
  );
}
