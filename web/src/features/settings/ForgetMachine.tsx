/**
 * Forgetting a machine: revokes this device there if it can, and deletes all that is stored here.
 */

import type { JSX } from "preact";
import { HOME_URL, go, route } from "../../platform/routes";
import { isFinal } from "../../client/reconnecting-channel";
import type { Machine } from "../../client/machine";
import { forgetMachine, machines } from "../../client/machines";
import { listOf } from "../../model/list-of";
import { Confirm } from "../../ui/Prompts";
import { Sheet } from "../../ui/Sheet";
import { showNotice } from "../../ui/notices";
import { useAction } from "../../ui/second-tap";
import { toast } from "../../ui/toast";
import { messageOf } from "../../protocol/errors";

/** Time for the revocation, and then for a second dial that shows whether it took effect. */
const CONFIRMATION_MS = 5000;

type Revocation = "revoked" | "unconfirmed" | "notSent";

/** Called once a machine is forgotten. `revoked`: it has confirmed that it dropped this device. */
export type OnForgotten = (machineId: string, revoked: boolean) => void;

interface Props {
  machine: Machine;
  /** The labels of the devices whose revocation the machine has not confirmed. */
  unrevoked: string[];
  onForgotten: OnForgotten;
  onClose: () => void;
}

/** The sheet that asks first, and then shows the progress. */
export function ForgetMachine({ machine, unrevoked, onForgotten, onClose }: Props): JSX.Element {
  const forgetting = useAction(
    () => forget(machine, onForgotten),
    (error) => {
      onClose();
      toast(`${machine.name} is not forgotten: ${messageOf(error)}`);
    },
  );
  if (forgetting.busy) {
    return (
      <Sheet title={`Forgetting ${machine.name}`} onClose={onClose}>
        <div class="empty">
          <span class="spinner" role="progressbar" aria-label="Telling the machine" />
        </div>
      </Sheet>
    );
  }
  const outOfReach = !machine.online && !isFinal(machine.connection.state.value);
  return (
    <Confirm
      title={`Forget ${machine.name}?`}
      verb="Forget"
      onConfirm={forgetting.run}
      onClose={onClose}
    >
      <p>
        This device's key, drafts and sent messages for it are deleted. Its sessions keep running,
        and you can pair again.
      </p>
      {unrevoked.length > 0 && (
        <p class="error" role="alert">
          Revoking {listOf(unrevoked.map((label) => `“${label}”`))} is still pending there. If you
          forget the machine that is never sent, and you must run “transom revoke” on it.
        </p>
      )}
      {outOfReach && (
        <p>It is out of reach, so it will list this device until you revoke that there.</p>
      )}
    </Confirm>
  );
}

async function forget(machine: Machine, onForgotten: OnForgotten): Promise<void> {
  const { id, name, pairing } = machine;
  const outcome = await revokeThisDevice(machine);
  await forgetMachine(machine);
  if (outcome !== "revoked") {
    const listed =
      outcome === "notSent"
        ? "could not be told, and still lists this device"
        : "did not answer, and may still list this device";
    const text = `${name} ${listed}. Run “transom revoke ${pairing.deviceId}” there.`;
    showNotice({ key: `forgot ${id}`, text });
  }
  const wasLast = machines.peek()?.length === 0;
  if (wasLast && route.peek().page === "settings") go(HOME_URL);
  onForgotten(id, outcome === "revoked");
}

/** The daemon cuts the channel as it revokes, so the proof is often that it refuses the next one. */
function revokeThisDevice(machine: Machine): Promise<Revocation> {
  const { connection, pairing } = machine;
  if (isFinal(connection.state.peek())) return Promise.resolve("revoked");
  if (!connection.channel.peek()) return Promise.resolve("notSent");
  return new Promise((resolve) => {
    setTimeout(() => resolve("unconfirmed"), CONFIRMATION_MS);
    connection.state.subscribe((state) => isFinal(state) && resolve("revoked"));
    machine.request({ type: "revoke", id: pairing.deviceId }).then(
      () => resolve("revoked"),
      () => {},
    );
  });
}
