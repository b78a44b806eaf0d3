/** The actions on a session that lead to another page. */

import { isFinal } from "../../client/reconnecting-channel";
import { machines } from "../../client/machines";
import { inOrder } from "../../model/describe";
import type { SessionModel } from "../../model/session";
import { go, route, sessionUrl } from "../../platform/routes";
import { newSessionSize } from "../../ui/NewSessionSizer";

/** Restarts the session, and shows the new one. */
export function restartAndShow(session: SessionModel): Promise<void> {
  return showWhenStarted(session.restart(newSessionSize()));
}

/** Starts a shell in the session's directory, and shows it. */
export function startShellAndShow(session: SessionModel): Promise<void> {
  return showWhenStarted(session.startShellHere(newSessionSize()));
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

/** Shows nothing if the user has gone elsewhere meanwhile. */
async function showWhenStarted(starting: Promise<SessionModel | undefined>): Promise<void> {
  const from = route.peek();
  const started = await starting;
  if (started && route.peek() === from) go(sessionUrl(started.machine.id, started.id));
}
