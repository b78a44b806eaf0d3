/** The text that is being edited, and the buttons that a phone's keyboard lacks. */

import { indentLess, indentMore, redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import type { EditorState } from "@codemirror/state";
import type { Command, EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { touchFirst } from "../../../platform/storage/preferences";
import type { IconName } from "../../../ui/Icon";
import { keepFocus } from "../../../ui/keep-focus";
import { ToolButton, WrapButton, textSizeStyle } from "../../../ui/viewers/controls";
import { useAbortableEffect } from "../../../ui/viewers/hooks";
import { usePage } from "../page-parts";
import type { EditPageEntry } from "../page-stack";
import type { FileEdit } from "./file-edit";
import { createTextEditor } from "./text-editor";

interface Props {
  edit: FileEdit;
  page: EditPageEntry;
  onMenu: () => void;
}

/** Opens at the page's line, and keeps the cursor's line in the page for a reload. */
export function Editor({ edit, page, onMenu }: Props): JSX.Element {
  const { pages } = usePage().reader;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>();
  const [state, setState] = useState<EditorState>();
  useAbortableEffect((abort) => {
    if (!parent.current) return;
    const onUpdate = (updated: EditorState): void => {
      setState(updated);
      const line = updated.doc.lineAt(updated.selection.main.head).number;
      if (line !== page.line) pages.save();
      page.line = line;
    };
    const { path, line } = page;
    view.current = createTextEditor({ parent: parent.current, edit, path, line, onUpdate }, abort);
    if (!touchFirst) view.current.focus();
  }, []);

  const tool = (icon: IconName, label: string, command: Command, can = true): JSX.Element => (
    <ToolButton
      icon={icon}
      label={label}
      disabled={!state || state.readOnly || !can}
      onClick={() => view.current && command(view.current)}
    />
  );
  // Tab indents, so Escape is the way out of the text. Only the next one leaves the page.
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Escape" || event.defaultPrevented) return;
    event.preventDefault();
    if (!event.isComposing) parent.current?.closest<HTMLElement>(".reader-page")?.focus();
  };
  return (
    <>
      <div class="code-viewer text-editor" style={textSizeStyle()} onKeyDown={onKeyDown}>
        <div ref={parent} />
      </div>
      <div class="viewer-toolbar editor-tools" onMouseDown={keepFocus}>
        {tool("undo", "Undo", undo, state && undoDepth(state) > 0)}
        {tool("redo", "Redo", redo, state && redoDepth(state) > 0)}
        {tool("outdent", "Indent less", indentLess)}
        {tool("indent", "Indent more", indentMore)}
        <WrapButton />
        <ToolButton icon="more" label="Editor actions" onClick={onMenu} />
      </div>
    </>
  );
}
