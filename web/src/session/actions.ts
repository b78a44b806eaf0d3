/** Starting sessions and moving between them. */

import { go, sessionUrl } from "../app/routes";
import { isFinal } from "../connection/line";
import type { Machine } from "../connection/machine";
import { machines } from "../connection/machines";
import { inOrder } from "../home/describe";
import type { Answer, Request } from "../protocol/messages";
import { textSize } from "../storage/preferences";
import { gridOf } from "../terminal/grid";

/** Starts a session at the size that it is about to be shown in, and shows it. */
export async function startSession(
  machine: Machine,
  request: Request<"spawn" | "restart">,
): Promise<void> {
  const sizer = document.getElementById("new-session-sizer");
  const size = sizer ? gridOf(sizer, textSize.peek()) : {};
  const { id } = await machine.request<Answer<"attached">>({ ...request, ...size }, ({ ref }) =>
    // The session's page makes its own attachment.
    machine.line.channel.peek()?.send({ type: "detach", ref }),
  );
  go(sessionUrl(machine.id, id));
}

/** Moves down or up the list, across machines and round its ends. */
export function switchSession(machine: Machine, id: string, step: 1 | -1): void {
  const urls = (machines.peek() ?? [])
    .filter(({ line }) => !isFinal(line.state.peek()))
    .flatMap((each) => inOrder(each.sessions.peek() ?? []).map((s) => sessionUrl(each.id, s.id)));
  const next = urls.at((urls.indexOf(sessionUrl(machine.id, id)) + step) % urls.length);
  if (next) go(next);
}
