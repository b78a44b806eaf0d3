/** What takes the message box's place when there is no program or agent to type to. */

import type { JSX } from "preact";
import type { ViewChoice } from "../../model/conversation/view-choice";
import { describeExit } from "../../model/describe";
import type { SessionModel } from "../../model/session";
import type { Exit } from "../../protocol/messages";
import { Icon } from "../../ui/Icon";
import { useAction } from "../../ui/second-tap";
import { copyText, toastError } from "../../ui/toast";
import { restartAndShow } from "./actions";

/** How the session ended, with a button to restart it. */
export function Ended({ session, exit }: { session: SessionModel; exit: Exit }): JSX.Element {
  const restart = useAction(() => restartAndShow(session), toastError);
  return (
    <div class="dock ended">
      <p class={`grow ${exit.code === 0 ? "" : "failed"}`} role="status">
        {describeExit(exit)}
      </p>
      <CopyDraft session={session} />
      {session.info && (
        <button class="button primary" aria-disabled={restart.busy} onClick={restart.run}>
          <Icon name="restart" size={18} /> Restart
        </button>
      )}
    </div>
  );
}

/** Takes the message box's place: a message would now go to a shell that the user can't see. */
export function AgentLeft({ choice }: { choice: ViewChoice }): JSX.Element {
  return (
    <div class="dock ended">
      <p class="grow" role="status">
        No agent is running
      </p>
      <button class="button" onClick={() => choice.show("terminal")}>
        Show the terminal
      </button>
    </div>
  );
}

/** A button that copies the text which was in the message box, if there was any. */
export function CopyDraft({ session }: { session: SessionModel }): JSX.Element | null {
  const unsent = session.draft.text.value;
  if (!unsent) return null;
  return (
    <button class="button quiet" onClick={() => copyText(unsent)}>
      Copy draft
    </button>
  );
}
