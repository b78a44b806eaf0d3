/** Says that another viewer has set the session's size, and offers to take it back. */

import type { JSX } from "preact";
import { keepFocus } from "../../ui/keep-focus";
import { useLasting } from "./lasting";
import type { MountedTerminal } from "./mounted-terminal";

/** It has a row of its own above the terminal, so that it covers no line. */
export function FitBar({ terminal }: { terminal: MountedTerminal }): JSX.Element | null {
  const { attachment } = terminal.view;
  const [size, fitting] = [terminal.view.size.value, terminal.fittingSize.value];
  const differs = size?.cols !== fitting?.cols || size?.rows !== fitting?.rows;
  const shown = useLasting(attachment.phase.value === "live" && differs && !attachment.exit.value);
  if (!shown || !size) return null;
  return (
    <div class="notice">
      <p class="grow">
        Another viewer set {size.cols}×{size.rows}
      </p>
      <button class="button quiet" onMouseDown={keepFocus} onClick={() => terminal.fit()}>
        Fit here
      </button>
    </div>
  );
}
