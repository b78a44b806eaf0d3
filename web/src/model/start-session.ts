/** Sends a request that starts a session, and explains a missing answer. */

import type { Machine } from "../client/machine";
import { WireError, hasCode, isLost } from "../protocol/errors";
import type { ClientMessageOf } from "../protocol/messages";
import { checksMessages } from "./draft/delivery";

/** Gives the new session's id. Rejects with the code `lost` if the session may have started. */
export async function startSession(
  machine: Machine,
  request: ClientMessageOf<"spawn" | "restart">,
): Promise<string> {
  const channel = machine.connection.channel.peek();
  const answer = machine.request(request, ({ ref }) =>
    // Starting a session also attaches to it, but the session's page makes its own attachment.
    channel?.send({ type: "detach", ref }),
  );
  try {
    return (await answer).id;
  } catch (error) {
    if (!channel || !(isLost(error) || hasCode(error, "timeout"))) throw error;
    const cause = isLost(error) ? "The connection was lost" : "There was no answer";
    // The daemons that check messages are also those that recognise a repeated start.
    const advice = checksMessages(machine)
      ? "Trying again won’t start it twice."
      : "Look at the list before you try again.";
    throw new WireError("lost", `${cause}, and the session may have started. ${advice}`);
  }
}
