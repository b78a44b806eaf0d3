/** What an agent wrote or asks about, in the flow of the page. */

import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Content } from "../../../protocol/generated/wire";
import { textSizeStyle } from "../controls";
import { type FileDiff, parseFileDiffs } from "../diff/files";
import type { DiffRow } from "../diff/parse";
import { REVEALED, reveal, revealInProse } from "./invisible";
import { MarkdownContent } from "./MarkdownContent";
import "./content.css";

interface Props {
  content: Content;
  /** Opens a local link, such as `src/a.rs:4`. Without it, such links are plain text. */
  onOpenPath?: (target: string) => void;
}

/** People approve commands and diffs from this, so it shows every character, and wraps lines. */
export function ContentView({ content, onOpenPath }: Props): JSX.Element {
  const { format, text, truncated } = content;
  const opensPaths = onOpenPath !== undefined;
  // Whoever shows this may wrap its text in links, so a change of text size must not redraw it.
  const body = useMemo(() => drawBody(content, opensPaths), [format, text, opensPaths]);
  const onClick = (event: MouseEvent): void => {
    const target = (event.target as Element).closest("a")?.dataset.path;
    if (target === undefined) return;
    event.preventDefault();
    onOpenPath?.(target);
  };
  return (
    <div class="content-view" style={textSizeStyle()} onClick={onClick}>
      {body}
      {truncated && <p class="content-cut">The rest is left out, because it is too long.</p>}
    </div>
  );
}

function drawBody({ format, text }: Content, opensPaths: boolean): JSX.Element {
  if (format === "markdown") return <MarkdownContent text={text} opensPaths={opensPaths} />;
  if (format === "diff") return <Diff text={text} opensPaths={opensPaths} />;
  if (format === "command") return <pre class="content-text command">{marked(reveal(text))}</pre>;
  return <pre class="content-text">{marked(revealInProse(text))}</pre>;
}

function Diff({ text, opensPaths }: { text: string; opensPaths: boolean }): JSX.Element {
  const files = parseFileDiffs(reveal(text));
  if (!files) return <pre class="content-text">{marked(reveal(text))}</pre>;
  return (
    <>
      {files.map((file) => (
        <div class="content-diff">
          <FileName file={file} opensPaths={opensPaths} />
          <div class="content-diff-rows">{file.rows.map(drawRow)}</div>
        </div>
      ))}
    </>
  );
}

function FileName({ file, opensPaths }: { file: FileDiff; opensPaths: boolean }): JSX.Element {
  const { oldPath, newPath, rows } = file;
  const line = rows.find(({ kind }) => kind === "added")?.line;
  const name = marked(newPath ?? oldPath ?? "");
  return (
    <p class="content-diff-name">
      {oldPath && newPath && oldPath !== newPath && <>{marked(oldPath)} → </>}
      {opensPaths && newPath ? (
        <a
          href="#"
          data-path={newPath.replace(/[%#?]/g, encodeURIComponent) + (line ? `#L${line}` : "")}
        >
          {name}
        </a>
      ) : (
        name
      )}
      {!oldPath && <span class="muted"> (new)</span>}
      {!newPath && <span class="muted"> (deleted)</span>}
    </p>
  );
}

function drawRow({ kind, text, line, changed }: DiffRow): JSX.Element {
  const [from, to] = changed ?? [0, 0];
  const sign = kind === "added" ? "+" : kind === "removed" ? "−" : " ";
  return (
    <div class={kind} data-gutter={`${line ?? ""} ${sign}`}>
      <div>
        {marked(text.slice(0, from))}
        {from < to && <mark>{marked(text.slice(from, to))}</mark>}
        {marked(text.slice(to))}
      </div>
    </div>
  );
}

/** Sets the characters that `reveal` spelled out apart from the text around them. */
function marked(revealed: string): ComponentChildren {
  return revealed
    .split(REVEALED)
    .map((piece, index) => (index % 2 ? <span class="revealed">{piece}</span> : piece));
}
