/** Sheets that ask one thing. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../protocol/errors";
import * as limits from "../protocol/generated/limits";
import { Sheet } from "./Sheet";
import { useAction } from "./second-tap";
import { toastError } from "./toast";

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
  /** Resolves once the name is stored. */
  onRename: (name: string) => Promise<unknown>;
  onClose: () => void;
}

/** Asks for a new name. It stays open until the name is stored, so a failure loses no typing. */
export function Rename({ title, name, placeholder, onRename, onClose }: RenameProps): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);
  const [problem, setProblem] = useState<string>();
  const save = useAction(
    async () => {
      setProblem(undefined);
      await onRename(field.current?.value.trim() ?? name);
      // The user may have dismissed this sheet meanwhile, and opened another.
      if (field.current) onClose();
    },
    (error) => (field.current ? setProblem(messageOf(error)) : toastError(error)),
  );
  const submit = (event: Event): void => {
    event.preventDefault();
    save.run();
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
        {problem && (
          <p class="error" role="alert">
            {problem}
          </p>
        )}
        <button class="button primary" aria-busy={save.busy}>
          Save
        </button>
      </form>
    </Sheet>
  );
}
