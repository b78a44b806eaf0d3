/** What floats over a terminal: its progress, the selection's handles, and a few buttons. */

import type { JSX } from "preact";
import { HOME_URL, followLink } from "../../platform/routes";
import { Icon } from "../../ui/Icon";
import { keepFocus } from "../../ui/keep-focus";
import { TouchSelection } from "./TouchSelection";
import { useLasting } from "./lasting";
import type { MountedTerminal } from "./mounted-terminal";

/** After this long, loading is reported as a session that doesn't answer. */
const SILENT_MS = 10_000;

/** Covers the whole terminal if the session is gone or lost. */
export function Overlays({ terminal }: { terminal: MountedTerminal }): JSX.Element {
  const { view, keyboard } = terminal;
  const { attachment } = view;
  const phase = attachment.phase.value;
  const attaching = phase === "attaching" && view.machine.online;
  const slow = useLasting(attaching);
  const silent = useLasting(attaching, SILENT_MS);
  const pasting = useLasting(view.paste.waiting.value);
  const progress = silent ? "The session doesn’t answer. Still trying…" : "Loading…";

  if (phase === "gone") {
    return (
      <div class="empty gone">
        <h2>This session is gone</h2>
        <p>It was closed or restarted.</p>
        <a class="button" href={HOME_URL} onClick={followLink}>
          All sessions
        </a>
      </div>
    );
  }
  if (attachment.blank.value && attachment.exit.value?.reason === "lost") {
    return (
      <div class="empty gone">
        <h2>This session was lost</h2>
        <p>
          The process that kept it vanished, as when the computer loses power or the process is
          killed. Its output is gone with it.
        </p>
      </div>
    );
  }
  return (
    <>
      {view.selecting.value && <TouchSelection view={view} />}
      <div class="floating top" onMouseDown={keepFocus}>
        {slow && <Busy text={attachment.refusal.value ?? progress} />}
        {pasting && (
          <button class="pill" onClick={() => attachment.dropPaste()}>
            <span class="spinner" />
            <span class="muted">Paste is waiting</span>
            <strong>Drop the rest</strong>
          </button>
        )}
        {view.loadingHistory && <Busy text="Loading history…" />}
      </div>
      <div class="floating bottom" onMouseDown={keepFocus}>
        {keyboard.composing.value && <span class="pill composing">{keyboard.composing.value}</span>}
        {view.scrolledBack.value && (
          <button class="pill jump" aria-label="Jump to the end" onClick={() => view.jumpToEnd()}>
            <Icon name="down" size={20} />
          </button>
        )}
      </div>
    </>
  );
}

function Busy({ text }: { text: string }): JSX.Element {
  return (
    <span class="pill" role="status">
      <span class="spinner" /> {text}
    </span>
  );
}
