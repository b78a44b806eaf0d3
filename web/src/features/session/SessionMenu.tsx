/** What can be done to a session, from the list or from its page. */

import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { HOME_URL, go, route } from "../../platform/routes";
import { supports } from "../../protocol/capabilities";
import { messageOf } from "../../protocol/errors";
import { Icon } from "../../ui/Icon";
import { Confirm, Rename } from "../../ui/Prompts";
import { Sheet } from "../../ui/Sheet";
import { showNotice } from "../../ui/notices";
import { useAction } from "../../ui/second-tap";
import { toastError } from "../../ui/toast";
import { nameOf } from "../../model/describe";
import type { SessionInfo } from "../../protocol/messages";
import { restartAndShow, startShellAndShow } from "./actions";
import type { SessionModel } from "../../model/session";

interface Props {
  session: SessionModel;
  /** The session's entry in the daemon's list. */
  info: SessionInfo;
  onClose: () => void;
  /** Rows that come first. */
  children?: ComponentChildren;
}

/** The sheet to rename, pin, mute, restart or close a session, or to start a shell beside it. */
export function SessionMenu({ session, info, onClose, children }: Props): JSX.Element {
  const [step, setStep] = useState<"rename" | "close">();
  const { machine, id } = session;
  const { pinned, muted, state } = info;
  const finish = (action: Promise<unknown>): void => {
    action.catch(toastError);
    onClose();
  };
  const togglePin = (): void => finish(machine.request({ type: "update", id, pinned: !pinned }));
  const toggleMute = (): void => finish(machine.request({ type: "mute", id, muted: !muted }));
  const close = (): void => {
    const current = route.peek();
    finish(session.close().then((text) => text && showNotice({ key: `closed ${id}`, text })));
    if (current.page === "session" && current.sessionId === id) go(HOME_URL);
  };

  if (step === "rename") {
    return (
      <Rename
        title="Rename session"
        name={info.name}
        placeholder={nameOf({ ...info, name: "" }, session.agent)}
        onRename={(name) => machine.request({ type: "update", id, name })}
        onClose={onClose}
      />
    );
  }
  if (step === "close") {
    return (
      <Confirm
        title={`Close ${nameOf(info, session.agent)}?`}
        verb="Close"
        onConfirm={close}
        onClose={onClose}
      >
        <p>Everything that runs in this session will be ended.</p>
      </Confirm>
    );
  }
  return (
    <Sheet title={nameOf(info, session.agent)} onClose={onClose}>
      <div class="menu">
        {children}
        <ShellHere session={session} />
        <button class="row" onClick={() => setStep("rename")}>
          <Icon name="edit" /> Rename
        </button>
        <button class="row" onClick={togglePin}>
          <Icon name="pin" /> {pinned ? "Unpin" : "Pin to the top"}
        </button>
        {state === "running" && supports(machine.welcome.value, "notify") !== false && (
          <button class="row" onClick={toggleMute}>
            <Icon name={muted ? "bell" : "bellOff"} /> {muted ? "Unmute" : "Mute"} notifications
          </button>
        )}
        {state === "exited" && (
          <button class="row" onClick={() => finish(restartAndShow(session))}>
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

/** The menu stays open while the shell starts, and shows why if it doesn't. */
function ShellHere({ session }: { session: SessionModel }): JSX.Element {
  const [problem, setProblem] = useState<string>();
  const button = useRef<HTMLButtonElement>(null);
  const start = useAction(
    () => {
      setProblem(undefined);
      return startShellAndShow(session);
    },
    (error) => (button.current ? setProblem(messageOf(error)) : toastError(error)),
  );
  return (
    <>
      {/* Above the row, which then stays under the finger in a sheet that grows upwards. */}
      {problem && (
        <p class="error" role="alert">
          {problem}
        </p>
      )}
      <button ref={button} class="row" aria-disabled={start.busy} onClick={start.run}>
        <Icon name="terminal" /> <span class="grow">Shell here</span>
        {start.busy && !problem && <span class="spinner" />}
      </button>
    </>
  );
}
