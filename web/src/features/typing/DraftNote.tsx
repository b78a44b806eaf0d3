/** The line above the message box: what a message waits for, or what became of it. */

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Machine } from "../../client/machine";
import { Icon } from "../../ui/Icon";
import { Confirm } from "../../ui/Prompts";
import { load, machineKey, save } from "../../platform/storage/local";
import { keepFocus } from "../../ui/keep-focus";
import { checksMessages } from "../../model/draft/delivery";
import type { Draft } from "../../model/draft/draft";
import { WAIT_NOTES, isQuiet } from "../../model/draft/notes";

interface Props {
  draft: Draft;
  /** Absent when no key can be pressed. */
  pressEnter?: () => void;
  /** Give this while another view hides the terminal, to which most notes point. */
  onShowTerminal?: () => void;
}

/** Draws nothing while the draft has neither a wait nor a note. */
export function DraftNote({ draft, pressEnter, onShowTerminal }: Props): JSX.Element | null {
  const [wait, note] = [draft.wait.value, draft.note.value];
  if (wait) {
    return (
      <div class="compose-note" role="status">
        <p class="grow">{WAIT_NOTES[wait]}</p>
        <button class="button quiet" onMouseDown={keepFocus} onClick={() => draft.cancel()}>
          {draft.sending ? "Cancel" : "Stop waiting"}
        </button>
      </div>
    );
  }
  if (!note) return null;
  return (
    <Dismissible key={note} urgent={!isQuiet(note)} onDismiss={() => draft.dismissNote()}>
      <p>{draft.noteText}</p>
      {note.kind === "unconfirmed" && pressEnter && (
        <EnterAnyway draft={draft} pressEnter={pressEnter} />
      )}
      {onShowTerminal && draft.noteNeedsTerminal && (
        <button class="button quiet" onClick={onShowTerminal}>
          Show the terminal
        </button>
      )}
    </Dismissible>
  );
}

/** Warns that the machine's daemon can't check messages. It is dismissed once for each machine. */
export function UpgradeNote({ machine }: { machine: Machine }): JSX.Element | null {
  const key = machineKey(machine.id, "upgradeNoted");
  const [noted, setNoted] = useState(() => load(key, false));
  if (noted || checksMessages(machine) !== false) return null;
  const dismiss = (): void => {
    save(key, true);
    setNoted(true);
  };
  return (
    <Dismissible onDismiss={dismiss}>
      <p>
        Upgrade Transom on {machine.name}. Until then it can’t check that a program took your text,
        so Send presses Enter even if a question is on the screen.
      </p>
    </Dismissible>
  );
}

interface DismissibleProps {
  urgent?: boolean;
  onDismiss: () => void;
  children: ComponentChildren;
}

function Dismissible({ urgent, onDismiss, children }: DismissibleProps): JSX.Element {
  return (
    <div class={`compose-note ${urgent ? "urgent" : ""}`} role={urgent ? "alert" : "status"}>
      <div class="grow">{children}</div>
      <button
        class="icon-button"
        aria-label="Dismiss this note"
        onMouseDown={keepFocus}
        onClick={onDismiss}
      >
        <Icon name="close" size={18} />
      </button>
    </div>
  );
}

function EnterAnyway({ draft, pressEnter }: { draft: Draft; pressEnter: () => void }): JSX.Element {
  const [asking, setAsking] = useState(false);
  const confirm = (): void => {
    draft.enteredByHand();
    pressEnter();
  };
  return (
    <>
      <button class="button quiet" onMouseDown={keepFocus} onClick={() => setAsking(true)}>
        It was a password…
      </button>
      {asking && (
        <Confirm
          title="Finish hidden input?"
          verb="Press Enter"
          onConfirm={confirm}
          onClose={() => setAsking(false)}
        >
          <p>Do this only if the program hides what you type, as it does for a password.</p>
          <p>
            <strong>If it shows a question or a menu, cancel.</strong> Enter would pick the
            highlighted answer, often Yes, whatever your message said.
          </p>
        </Confirm>
      )}
    </>
  );
}
