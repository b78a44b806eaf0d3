/** The line above the message box while the agent works, with the button that stops it. */

import type { JSX } from "preact";
import type { SessionModel } from "../../model/session";
import { Icon } from "../../ui/Icon";
import { keepFocus } from "../../ui/keep-focus";
import { useAction } from "../../ui/second-tap";
import { toastError } from "../../ui/toast";
import "./turn-bar.css";

/** A row for the dock. */
export function TurnBar({ session }: { session: SessionModel }): JSX.Element {
  const { machine, id } = session;
  const stop = useAction(() => machine.request({ type: "interrupt", id }), toastError);
  return (
    <div class="turn-bar">
      <span class="spinner" />
      <p class="grow" role="status">
        Working…
      </p>
      <button
        class="button quiet"
        aria-disabled={stop.busy}
        onMouseDown={keepFocus}
        onClick={stop.run}
      >
        <Icon name="stop" size={20} /> Stop
      </button>
    </div>
  );
}
