/** Shows inside one session that others need a decision. */

import type { JSX } from "preact";
import { inOrder } from "../../model/describe";
import { machineModels } from "../../model/machines";
import type { SessionModel } from "../../model/session";
import { go, sessionUrl } from "../../platform/routes";
import { Icon } from "../../ui/Icon";
import "./agents.css";

/** A button with their number, which leads to the first in the list. Without any it draws nothing. */
export function DecisionBadge({ session }: { session: SessionModel }): JSX.Element | null {
  const own = sessionUrl(session.machine.id, session.id);
  const others = (machineModels.value ?? [])
    // What an offline machine last said may no longer be so, and can't be answered.
    .filter(({ machine }) => machine.online)
    .flatMap(({ machine }) =>
      inOrder(machine.sessions.value ?? [], machine.agents.value)
        .filter(({ id }) => machine.agentIn(id)?.state === "needs_decision")
        .map(({ id }) => sessionUrl(machine.id, id)),
    )
    .filter((url) => url !== own);
  const [first] = others;
  if (!first) return null;
  const subject =
    others.length === 1 ? "1 other session needs" : `${others.length} other sessions need`;
  const label = `${subject} a decision`;
  return (
    <button
      class="icon-button decision-badge"
      aria-label={label}
      title={label}
      onClick={() => go(first)}
    >
      <span>
        <Icon name="bell" size={15} />
        {others.length}
      </span>
    </button>
  );
}
