/** Shows in a row of the list whether the session works, waits or is muted. */

import type { JSX } from "preact";
import { Icon } from "../../ui/Icon";
import type { AgentInfo, AgentState, SessionInfo } from "../../protocol/messages";
import { whyWaiting } from "../../model/describe";

interface Props {
  info: SessionInfo;
  agent: AgentInfo | undefined;
}

interface Mark {
  label: string;
  style: string;
}

const WORKING: Mark = { label: "Working", style: "working" };
const WAITING: Mark = { label: "Waiting for you", style: "waiting-for-you" };
const AGENT_MARKS: Record<AgentState, Mark> = {
  working: WORKING,
  needs_decision: { label: "Needs a decision", style: "waiting-for-you" },
  finished: { label: "Finished", style: "finished" },
  idle: { label: "Idle", style: "idle" },
};

/** The marks beside a session's name. */
export function ActivityMarks({ info, agent }: Props): JSX.Element {
  const mark = markOf({ info, agent });
  return (
    <>
      {info.muted && (
        <span class="muted-mark" role="img" aria-label="Muted">
          <Icon name="bellOff" size={15} />
        </span>
      )}
      {mark && <span class={`activity ${mark.style}`}>{mark.label}</span>}
    </>
  );
}

/**
 * An agent's question or last answer. For another program, why the session waits, unless the row
 * says the same in its mark or in how the session ended.
 */
export function Summary({ info, agent }: Props): JSX.Element {
  const text = agent?.summary ?? whyWaiting(info);
  return <>{text && <span class="session-notice">{text}</span>}</>;
}

/** The word or two that say what the session is doing, if it is doing anything. */
export function markOf({ info: { activity, exit }, agent }: Props): Mark | undefined {
  // A newer daemon may have more states, and an idle agent's session can wait for another reason.
  const byAgent = agent && !exit ? (AGENT_MARKS[agent.state] ?? AGENT_MARKS.idle) : undefined;
  if (byAgent && byAgent !== AGENT_MARKS.idle) return byAgent;
  if (activity === "waiting") return WAITING;
  return byAgent ?? (activity === "working" ? WORKING : undefined);
}
