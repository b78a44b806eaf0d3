/** Shows how the user's text differs from what the file has become, and lets them choose. */

import { unifiedMergeView } from "@codemirror/merge";
import { EditorState, Text } from "@codemirror/state";
import { lineNumbers } from "@codemirror/view";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { toast } from "../../../ui/toast";
import { createEditor, highlight } from "../../../ui/viewers/code/editor";
import { textSizeStyle } from "../../../ui/viewers/controls";
import { useAbortableEffect } from "../../../ui/viewers/hooks";
import type { FileEdit, Version } from "./file-edit";
import { documentOf } from "./line-ends";

interface Props {
  edit: FileEdit;
  path: string;
  theirs: Version;
  onKeepMine: () => void;
  onDiscard: () => void;
  onClose: () => void;
}

/** The two versions as one diff, over the buttons. */
export function Conflict({ edit, path, theirs, ...on }: Props): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const [mine, other] = [documentOf(edit.text.value).doc, documentOf(theirs.content.text).doc];
  useAbortableEffect(
    (abort) => {
      if (!parent.current) return;
      const extensions = [
        EditorState.lineSeparator.of("\n"),
        lineNumbers(),
        unifiedMergeView({
          original: Text.of(other.split("\n")),
          mergeControls: false,
          gutter: false,
          collapseUnchanged: { margin: 2 },
          // The default gives up early, and then marks all between two distant changes.
          diffConfig: { timeout: 500 },
        }),
      ];
      const options = { parent: parent.current, doc: mine, label: "Both versions", extensions };
      void highlight(createEditor(options, abort), path, abort);
    },
    [mine, other],
  );

  const combined = edit.combined.value;
  const combine = (): void => {
    edit.resolve(combined);
    toast("Combined, and not saved yet.");
  };
  return (
    <>
      <div class="conflict-notice" role="alert">
        <p>
          <b>Not saved: the file has changed on the computer.</b>{" "}
          {mine === other
            ? "Only line endings or the encoding differ."
            : combined !== undefined && "Your changes are to other lines, so both can be kept."}
        </p>
        <p class="conflict-key">
          <span class="theirs">− On the computer</span> <span class="mine">+ Yours</span>
        </p>
      </div>
      <div class="code-viewer conflict" style={textSizeStyle()}>
        <div ref={parent} />
      </div>
      <fieldset class="conflict-choices" disabled={edit.isSaving.value}>
        {combined !== undefined && (
          <button class="button primary" onClick={combine}>
            Combine both
          </button>
        )}
        <button class="button" onClick={on.onKeepMine}>
          Overwrite with mine
        </button>
        <button class="button" onClick={on.onDiscard}>
          Use the computer’s
        </button>
        <button class="button" onClick={on.onClose}>
          Go on editing
        </button>
      </fieldset>
    </>
  );
}
