/** What can be done to a session, from the list or from its page. */

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { HOME_URL, go, route } from "../../platform/routes";
import type { Machine } from "../../client/machine";
import { Icon } from "../../ui/Icon";
import { Confirm, Rename } from "../../ui/Prompts";
import { Sheet } from "../../ui/Sheet";
import { toastError } from "../../ui/toast";
import { nameOf } from "../../model/describe";
import { MuteItem } from "../home/Activity";
import type { Session } from "../../protocol/messages";
import { closeSession, restartSession } from "./actions";

interface Props {
  machine: Machine;
  session: Session;
  onClose: () => void;
  /** Rows that come first. */
  children?: ComponentChildren;
}

export function SessionMenu({ machine, session, onClose, children }: Props): JSX.Element {
  const [step, setStep] = useState<"rename" | "close">();
  const { id, pinned, state } = session;
  const finish = (action: Promise<unknown>): void => {
    action.catch(toastError);
    onClose();
  };
  const update = (change: { name?: string; pinned?: boolean }): void =>
    finish(machine.request({ type: "update", id, ...change }));
  const close = (): void => {
    const current = route.peek();
    finish(closeSession(machine, id));
    if (current.page === "session" && current.sessionId === id) go(HOME_URL);
  };

  if (step === "rename") {
    return (
      <Rename
        title="Rename session"
        name={session.name}
        placeholder={nameOf({ ...session, name: "" })}
        onRename={(name) => update({ name })}
        onClose={onClose}
      />
    );
  }
  if (step === "close") {
    return (
      <Confirm title={`Close ${nameOf(session)}?`} verb="Close" onConfirm={close} onClose={onClose}>
        <p>Everything that runs in this session will be ended.</p>
      </Confirm>
    );
  }
  return (
    <Sheet title={nameOf(session)} onClose={onClose}>
      <div class="menu">
        {children}
        <button class="row" onClick={() => setStep("rename")}>
          <Icon name="edit" /> Rename
        </button>
        <button class="row" onClick={() => update({ pinned: !pinned })}>
          <Icon name="pin" /> {pinned ? "Unpin" : "Pin to the top"}
        </button>
        {state === "running" && <MuteItem machine={machine} session={session} onDone={onClose} />}
        {state === "exited" && (
          <button class="row" onClick={() => finish(restartSession(machine, id))}>
            <Icon name="restart" /> Restart
          </button>
        )}
        <button class="row danger" onClick={state === "exited" ? close : () => setStep("close")}>
          <Icon name="trash" /> {state === "exited" ? "Remove from the list" : "Close session"}
        </button>
      </div>
    </Sheet>
  );
}
