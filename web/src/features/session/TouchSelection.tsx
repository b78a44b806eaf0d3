/** The handles and buttons of a selection that was begun by a long press. */

import type { JSX } from "preact";
import { useEffect, useReducer, useRef } from "preact/hooks";
import { cellAt, cellSize, cornerOf } from "../../ui/terminal/cells";
import type { Point } from "../../ui/terminal/gestures";
import { cellIndex, selectTo } from "../../ui/terminal/selection";
import type { TerminalView } from "../../ui/terminal/view";
import { keepFocus } from "../../ui/keep-focus";

/** The heights of the buttons and of a handle, in pixels and with a gap. */
const BUTTONS = 52;
const HANDLE = 44;

/** Draws nothing while the terminal has no selection. */
export function TouchSelection({ view }: { view: TerminalView }): JSX.Element | null {
  const { terminal } = view.shown;
  const [, redraw] = useReducer<number, unknown>((count) => count + 1, 0);
  const drag = useRef<{ fixed: number; offset: Point }>();
  useEffect(() => {
    const listeners = [terminal.onSelectionChange(redraw), terminal.onRender(redraw)];
    return () => listeners.forEach((listener) => listener.dispose());
  }, [terminal]);

  const range = terminal.getSelectionPosition();
  const area = view.element.parentElement?.getBoundingClientRect();
  if (!range || !area) return null;
  const { width, height } = cellSize(terminal);
  const start = { col: range.start.x, row: range.start.y };
  const end = { col: range.end.x, row: range.end.y };
  const handles = [
    { corner: cornerOf(terminal, start), inward: 1, fixed: cellIndex(terminal, end) - 1 },
    { corner: cornerOf(terminal, end), inward: -1, fixed: cellIndex(terminal, start) },
  ];
  const copy = (): void => {
    view.selection.copy();
    terminal.clearSelection();
  };
  const above = cornerOf(terminal, start).y - area.top - BUTTONS;
  const below = cornerOf(terminal, end).y - area.top + height + HANDLE;
  const top = above >= 0 ? above : Math.max(0, below);

  return (
    <>
      {handles.map(({ corner, inward, fixed }) => (
        <span
          key={inward}
          class="selection-handle"
          style={{ left: `${corner.x - area.left}px`, top: `${corner.y + height - area.top}px` }}
          onMouseDown={keepFocus}
          onPointerDown={({ clientX, clientY }) => {
            // The finger is below the text, so that it doesn't hide what it selects.
            const x = corner.x + (inward * width) / 2 - clientX;
            drag.current = { fixed, offset: { x, y: corner.y + height / 2 - clientY } };
          }}
          onPointerMove={({ clientX, clientY, buttons }) => {
            if (!drag.current || buttons === 0) return;
            const { fixed, offset } = drag.current;
            const cell = cellAt(terminal, { x: clientX + offset.x, y: clientY + offset.y });
            selectTo(terminal, { first: fixed, last: fixed }, cell);
          }}
        />
      ))}
      <div
        class="floating"
        style={{ top: `${Math.min(top, area.height - BUTTONS)}px` }}
        onMouseDown={keepFocus}
      >
        <button class="pill" onClick={copy}>
          <strong>Copy</strong>
        </button>
        <button class="pill" onClick={() => view.selection.selectAll()}>
          Select all
        </button>
      </div>
    </>
  );
}
