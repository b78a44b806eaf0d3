/** The actions on a session that lead to another page. */

import { isFinal } from "../../client/reconnecting-channel";
import { machines } from "../../client/machines";
import { inOrder } from "../../model/describe";
import type { SessionModel } from "../../model/session";
import { go, route, sessionUrl } from "../../platform/routes";
import { newSessionSize } from "../../ui/NewSessionSizer";

/** Restarts the session and shows the new one, unless the user has gone elsewhere meanwhile. */
export async function restartAndShow(session: SessionModel): Promise<void> {
  const from = route.peek();
  const restarted = await session.restart(newSessionSize());
  if (restarted && route.peek() === from) go(sessionUrl(session.machine.id, restarted.id));
}

/** Shows the next or the previous running session in the list, across machines and round its ends. */
export function switchSession({ machine, id }: SessionModel, step: 1 | -1): void {
  const urls = (machines.peek() ?? [])
    .filter(({ connection }) => !isFinal(connection.state.peek()))
    .flatMap((each) =>
      inOrder(each.sessions.peek() ?? [], each.agents.peek())
        .filter((s) => s.state === "running" || (each === machine && s.id === id))
        .map((s) => sessionUrl(each.id, s.id)),
    );
  const next = urls.at((urls.indexOf(sessionUrl(machine.id, id)) + step) % urls.length);
  if (next) go(next);
}
