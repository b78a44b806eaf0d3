/** Starting, ending and moving between sessions. A repeat of any of these does nothing more. */

import { go, route, sessionUrl } from "../../platform/routes";
import { isFinal } from "../../client/reconnecting-channel";
import type { Machine } from "../../client/machine";
import { machines } from "../../client/machines";
import { inOrder } from "../../model/describe";
import { WireError, hasCode, isLost } from "../../protocol/errors";
import type { Answer, Request } from "../../protocol/messages";
import { textSize } from "../../platform/storage/preferences";
import { gridOf } from "../../ui/terminal/grid";
import { checksMessages } from "../../model/draft/delivery";
import { carryDraft, dropDraft } from "../../model/draft/orphans";

/** For this long, starting the same command again is taken for a retry of one that got no answer. */
const RETRY_MS = 300_000;

const unanswered = new Map<string, { spawnId: string; at: number }>();
const restarting = new Set<string>();

/** Gives the new session's id. */
export async function spawnSession(machine: Machine, cwd: string, cmd?: string): Promise<string> {
  const key = JSON.stringify([machine.id, cwd, cmd]);
  const earlier = unanswered.get(key);
  const retry = earlier && Date.now() - earlier.at < RETRY_MS;
  const spawnId = retry ? earlier.spawnId : crypto.randomUUID();
  unanswered.set(key, { spawnId, at: Date.now() });
  try {
    const id = await start(machine, { type: "spawn", cwd, cmd, spawnId });
    unanswered.delete(key);
    return id;
  } catch (error) {
    if (!isLost(error)) unanswered.delete(key);
    throw error;
  }
}

/** Shows the new session, unless the person has gone elsewhere meanwhile. */
export async function restartSession(machine: Machine, id: string): Promise<void> {
  const [key, from] = [`${machine.id}/${id}`, route.peek()];
  if (restarting.has(key)) return;
  restarting.add(key);
  try {
    const restarted = await start(machine, { type: "restart", id });
    carryDraft(machine, id, restarted);
    if (route.peek() === from) go(sessionUrl(machine.id, restarted));
  } finally {
    restarting.delete(key);
  }
}

export async function closeSession(machine: Machine, id: string): Promise<void> {
  try {
    await machine.request({ type: "close", id });
  } catch (error) {
    if (!hasCode(error, "not_found")) throw error;
  }
  dropDraft(machine, id);
}

/** Moves down or up the list, across machines and round its ends. */
export function switchSession(machine: Machine, id: string, step: 1 | -1): void {
  const urls = (machines.peek() ?? [])
    .filter(({ connection }) => !isFinal(connection.state.peek()))
    .flatMap((each) => inOrder(each.sessions.peek() ?? []).map((s) => sessionUrl(each.id, s.id)));
  const next = urls.at((urls.indexOf(sessionUrl(machine.id, id)) + step) % urls.length);
  if (next) go(next);
}

/** Starts a session at the size that it is about to be shown in. */
async function start(machine: Machine, request: Request<"spawn" | "restart">): Promise<string> {
  const sizer = document.getElementById("new-session-sizer");
  const size = sizer ? gridOf(sizer, textSize.peek()) : {};
  const channel = machine.connection.channel.peek();
  const answer = machine.request<Answer<"attached">>({ ...request, ...size }, ({ ref }) =>
    // The session's page makes its own attachment.
    channel?.send({ type: "detach", ref }),
  );
  try {
    return (await answer).id;
  } catch (error) {
    if (!channel || !(isLost(error) || hasCode(error, "timeout"))) throw error;
    const cause = isLost(error) ? "The connection was lost" : "There was no answer";
    // The daemons that check messages are also those that recognise a repeat.
    const advice = checksMessages(machine)
      ? "Trying again won’t start it twice."
      : "Look at the list before you try again.";
    throw new WireError("lost", `${cause}, and the session may have started. ${advice}`);
  }
}
