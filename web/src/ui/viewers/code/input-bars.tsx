/** A bar with a field that takes the toolbar's place, and the one that goes to a line. */

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { LiteralInput } from "../../LiteralInput";
import { toPosition } from "../../../model/paths/position";
import { ToolButton } from "../controls";
import type { SourceEditor } from "./source-editor";

interface Props {
  editor: SourceEditor;
  onClose: () => void;
}

/** Goes to a line, typed as `12` or `12:5`. */
export function LineBar({ editor, onClose }: Props): JSX.Element {
  const [typed, setTyped] = useState("");
  const numbers = /^(\d+)(?::(\d+))?$/.exec(typed.replace(/[\s,]/g, ""));
  const position = numbers ? toPosition(numbers) : undefined;
  const go = (): void => {
    if (!position) return;
    onClose();
    editor.goTo(position);
  };
  return (
    <Bar
      label="Line number"
      numeric
      value={typed}
      onInput={setTyped}
      onEnter={go}
      onClose={onClose}
    >
      <button class="button quiet" disabled={!position} onClick={go}>
        Go
      </button>
    </Bar>
  );
}

interface BarProps {
  label: string;
  numeric?: boolean;
  value: string;
  onInput: (value: string) => void;
  onEnter: (shift: boolean) => void;
  onClose: () => void;
  children: ComponentChildren;
}

/** A field that has the focus, with `children` and a button that closes it. */
export function Bar({
  label,
  numeric,
  value,
  onInput,
  onEnter,
  onClose,
  children,
}: BarProps): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") onClose();
    else if (event.key === "Enter" && event.target === field.current) onEnter(event.shiftKey);
    else return;
    event.preventDefault();
  };
  return (
    <div class="viewer-toolbar input-bar" onKeyDown={onKeyDown}>
      <LiteralInput
        inputRef={field}
        aria-label={label}
        placeholder={label}
        inputMode={numeric ? "numeric" : "search"}
        enterKeyHint={numeric ? "go" : "search"}
        value={value}
        onText={onInput}
      />
      {children}
      <ToolButton icon="close" label="Done" onClick={onClose} />
    </div>
  );
}
