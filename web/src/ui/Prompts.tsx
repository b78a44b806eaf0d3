/** Sheets that ask one thing. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import * as limits from "../protocol/generated/limits";
import { Sheet } from "./Sheet";

interface ConfirmProps {
  title: string;
  verb: string;
  onConfirm: () => void;
  onClose: () => void;
  children: ComponentChildren;
}

/** Asks before a destructive action. `verb` is the label of the button that does it. */
export function Confirm({ title, verb, onConfirm, onClose, children }: ConfirmProps): JSX.Element {
  return (
    <Sheet title={title} onClose={onClose}>
      <div class="stack">
        {children}
        <div class="actions">
          <button class="button" onClick={onClose}>
            Cancel
          </button>
          <button class="button danger" onClick={onConfirm}>
            {verb}
          </button>
        </div>
      </div>
    </Sheet>
  );
}

interface RenameProps {
  title: string;
  name: string;
  /** What an empty name stands for. Without it a name is required. */
  placeholder?: string;
  onRename: (name: string) => void;
  onClose: () => void;
}

/** Asks for a new name. */
export function Rename({ title, name, placeholder, onRename, onClose }: RenameProps): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);
  const submit = (event: Event): void => {
    event.preventDefault();
    onRename(field.current?.value.trim() ?? name);
  };
  return (
    <Sheet title={title} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <input
          ref={field}
          class="field"
          aria-label="Name"
          maxLength={limits.LABEL_CHARS}
          required={placeholder === undefined}
          placeholder={placeholder}
          defaultValue={name}
        />
        <button class="button primary">Save</button>
      </form>
    </Sheet>
  );
}
