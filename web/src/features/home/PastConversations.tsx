/** The coding agents that a machine has, and the conversations that they had in a directory. */

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Machine } from "../../client/machine";
import { ago } from "../../model/describe";
import { supports } from "../../protocol/capabilities";
import { hasCode, messageOf } from "../../protocol/errors";
import type { InstalledAgent, PastConversation } from "../../protocol/messages";
import { useSteadyTaps } from "../../ui/steady-taps";
import { useTask } from "../../ui/viewers/hooks";

/** Each request reads the directory's transcripts, so it waits for a pause in the typing. */
const TYPING_MS = 200;

/** The last answer to `findAgents`. */
export interface FoundAgents {
  installed: InstalledAgent[];
  conversations: PastConversation[];
  /** The directory of `conversations`. It lags behind the form's until the next answer is here. */
  cwd?: string;
  /** Why the last request failed. */
  problem?: string;
}

/** Asks again whenever `cwd` changes. An older daemon isn't asked, and has no agents. */
export function useFoundAgents(machine: Machine, cwd: string): FoundAgents {
  const canAsk = machine.online && supports(machine.welcome.value, "agents");
  const last = useRef<FoundAgents>({ installed: [], conversations: [] });
  const { value } = useTask(
    async (abort): Promise<FoundAgents> => {
      if (!canAsk) return last.current;
      if (last.current.cwd) await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
      abort.throwIfAborted();
      try {
        return { ...(await machine.request({ type: "findAgents", cwd })), cwd };
      } catch (error) {
        // A half-typed directory doesn't exist, and Start says so if it stays that way.
        const problem = hasCode(error, "not_found", "bad_path") ? undefined : messageOf(error);
        return { installed: last.current.installed, conversations: [], cwd, problem };
      }
    },
    [cwd, canAsk],
  );
  return (last.current = value ?? last.current);
}

/** The running session that has the conversation open. A second agent on it would fork it. */
export function sessionWith(machine: Machine, { id }: PastConversation): string | undefined {
  return machine.sessions.value?.find(
    (session) => !session.exit && machine.agentIn(session.id)?.conversation === id,
  )?.id;
}

interface Props {
  machine: Machine;
  conversations: PastConversation[];
  disabled: boolean;
  onPick: (conversation: PastConversation) => void;
}

/** The list arrives after the form, and may do so under a finger, so its taps are guarded. */
export function PastConversations(props: Props): JSX.Element {
  const { machine, conversations, disabled, onPick } = props;
  const { ref, steady } = useSteadyTaps<HTMLDivElement>(conversations.map(({ id }) => id).join());
  return (
    <div class="label" role="group" aria-label="Resume a conversation">
      Resume a conversation
      <div ref={ref} class="past-conversations">
        {conversations.map((conversation) => (
          <button
            key={conversation.id}
            type="button"
            class="row"
            aria-disabled={disabled || !steady}
            onClick={() => disabled || onPick(conversation)}
          >
            <span class="grow">
              <span class="clip">{conversation.title}</span>
              <span class="facts clip">
                <span>{conversation.agent}</span>
                <span>{ago(conversation.updatedAt, Date.now())}</span>
                {sessionWith(machine, conversation) && <span class="good">Open in a session</span>}
              </span>
            </span>
          </button>
        ))}
      </div>
    </div>
  );
}
