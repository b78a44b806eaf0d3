/** Lets a file's lines be commented by a tap on their numbers, and draws the comments under them. */

import { type Extension, type Range, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  ViewPlugin,
  WidgetType,
} from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { render } from "preact";
import type { Comment, Comments } from "../../../model/comments";
import { type TextBuffer, isCounted } from "../../../ui/viewers/text/buffer";
import { CommentCard } from "./CommentView";

const redraw = StateEffect.define();
const chosenLine = Decoration.line({ class: "named-line" });

/** For the editor that shows `buffer`, the text of the file at `path()`. */
export function commentableLines(
  comments: Comments,
  buffer: TextBuffer,
  path: () => string,
): Extension {
  const isHere = (comment?: Comment): comment is Comment =>
    comment?.path === path() && !comment.removed;

  const decorate = (length: number): DecorationSet => {
    const ranges: Range<Decoration>[] = [];
    for (const comment of comments.all.peek().filter(isHere)) {
      const end = buffer.rangeOf(comment.to)?.to;
      const widget = new CommentWidget(comments, comment);
      if (end !== undefined)
        ranges.push(Decoration.widget({ widget, block: true, side: 1 }).range(end));
    }
    const composing = comments.composing.peek();
    for (let line = composing?.from ?? 0; isHere(composing) && line <= composing.to; line++) {
      const start = buffer.rangeOf(line)?.from;
      if (start !== undefined) ranges.push(chosenLine.range(start));
    }
    // The buffer can be a batch of edits ahead of the editor.
    return Decoration.set(
      ranges.filter(({ to }) => to <= length),
      true,
    );
  };

  /** While a new comment is being written, a tap on another number takes in the lines up to it. */
  const choose = (line: number): void => {
    const open = comments.composing.peek();
    const grows = isHere(open) && !comments.all.peek().some(({ id }) => id === open.id);
    const from = grows ? Math.min(open.from, line) : line;
    const to = grows && line < open.from ? open.to : line;
    const [start, end] = [buffer.rangeOf(from)?.from, buffer.rangeOf(to)?.to];
    if (start === undefined || end === undefined) return;
    comments.begin({ path: path(), from, to, quote: buffer.slice(start, end).split("\n") });
  };

  const decorations = StateField.define<DecorationSet>({
    create: ({ doc }) => decorate(doc.length),
    update: (shown, { docChanged, effects, newDoc }) =>
      docChanged || effects.some((each) => each.is(redraw)) ? decorate(newDoc.length) : shown,
    provide: (field) => EditorView.decorations.from(field),
  });
  const taps = ViewPlugin.define((view) => {
    const life = new AbortController();
    let tapped: number | undefined;
    const onClick = ({ target, clientY }: MouseEvent): void => {
      if (!(target as Element).closest(".cm-lineNumbers .cm-gutterElement")) return;
      const { from } = view.lineBlockAtHeight(clientY - view.documentTop);
      const line = from >= buffer.from ? buffer.lineAt(from) : undefined;
      if (line === undefined || !isCounted(line)) return;
      tapped = from;
      choose(line);
    };
    view.scrollDOM.addEventListener("click", onClick, { signal: life.signal });
    // The composer and then the keyboard take the place where the line may be.
    const resizes = new ResizeObserver(() => {
      if (tapped === undefined || tapped > view.state.doc.length) return;
      view.dispatch({ effects: EditorView.scrollIntoView(tapped, { yMargin: 24 }) });
    });
    resizes.observe(view.scrollDOM);
    let isMade = false;
    const stop = effect(() => {
      void comments.all.value;
      if (!comments.composing.value) tapped = undefined;
      if (isMade) untracked(() => view.dispatch({ effects: redraw.of(null) }));
      isMade = true;
    });
    return {
      destroy() {
        stop();
        life.abort();
        resizes.disconnect();
      },
    };
  });
  return [decorations, taps, EditorView.editorAttributes.of({ class: "commentable" })];
}

class CommentWidget extends WidgetType {
  constructor(
    private readonly comments: Comments,
    readonly comment: Comment,
  ) {
    super();
  }

  override eq(other: CommentWidget): boolean {
    return other.comment === this.comment;
  }

  toDOM(): HTMLElement {
    const element = Object.assign(document.createElement("div"), { className: "comment-row" });
    render(<CommentCard comments={this.comments} comment={this.comment} />, element);
    return element;
  }

  override destroy(element: HTMLElement): void {
    render(null, element);
  }
}
