/** A modal that rises from the bottom of a phone and is centred on a desktop. */

import type { ComponentChildren, JSX, RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "./Icon";
import { beginWork } from "../platform/unfinished";
import "./sheet.css";

interface Props {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

const open = new Set<RefObject<() => void>>();

/** Closes every sheet. Call it when the page changes: a sheet must not cover the next one. */
export function closeSheets(): void {
  for (const close of open) close.current?.();
}

/** Is open for as long as it is drawn. Once the user has typed in it, it holds off app updates. */
export function Sheet({ title, onClose, children }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = useRef(onClose);
  close.current = onClose;
  const endWork = useRef<() => void>();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    open.add(close);
    return () => {
      open.delete(close);
      endWork.current?.();
      // Closing, unlike removal, gives the focus back to where it was.
      element?.close();
    };
  }, []);

  return (
    <dialog
      ref={dialog}
      class="sheet"
      aria-label={title}
      onCancel={onClose}
      onInput={() => (endWork.current ??= beginWork())}
      onClick={(event) => event.target === dialog.current && onClose()}
    >
      <div class="sheet-panel" tabIndex={-1}>
        <div class="bar">
          <h2 class="grow clip">{title}</h2>
          <button class="icon-button" aria-label="Dismiss" onClick={onClose}>
            <Icon name="close" />
          </button>
        </div>
        <div class="sheet-body">{children}</div>
      </div>
    </dialog>
  );
}
