/** Revokes a device on all machines, once the user has seen what that means on each. */

import { batch } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Machine } from "../../client/machine";
import { isFinal } from "../../client/reconnecting-channel";
import { listOf } from "../../model/list-of";
import type { MachineModel } from "../../model/machine";
import { machineModels } from "../../model/machines";
import {
  type Identity,
  findDevice,
  identityOf,
  pairedThrough,
} from "../../model/revocations/matching";
import { isLost, messageOf } from "../../protocol/errors";
import type { DescribedDevice } from "../../protocol/messages";
import { showNotice, withdrawNotice } from "../../ui/notices";
import { likenessOf, pairingTime } from "./device-facts";

interface Props {
  /** The machine in whose list the user chose the device. */
  machine: Machine;
  device: DescribedDevice;
  onClose: () => void;
}

/** What the revocation comes to on one machine, going by the last list seen. */
interface Plan {
  model: MachineModel;
  ids: string[];
  /** The device itself, if it is known for certain. */
  certain?: DescribedDevice;
  /** Those that the user is asked about. */
  doubtful: DescribedDevice[];
  /** The lookalikes that stay paired. */
  declined: string[];
  /** What a cascade takes. */
  paired: DescribedDevice[];
  /** The device paired this one, directly or not. */
  pairedThisDevice: boolean;
}

/** The body of the sheet. */
export function RevokeDevice({ machine, device, onClose }: Props): JSX.Element {
  const [everywhere, setEverywhere] = useState(true);
  const [cascade, setCascade] = useState(false);
  const [confirmed, setConfirmed] = useState<string[]>([]);
  const itself = device.id === machine.pairing.deviceId;
  const models = machineModels.value ?? [];
  const canBeEverywhere = models.length > 1 && !itself;
  const onAll = canBeEverywhere && everywhere;
  const lists = models.map((model) => model.machine.lastDevices.value ?? []);
  const identity = identityOf(device, lists);
  const plans = models
    .filter((model) => onAll || model.machine === machine)
    .map((model) =>
      planFor(model, identity, confirmed, model.machine === machine ? device : undefined),
    );

  const paired = [...new Set(plans.flatMap((plan) => plan.paired.map(({ label }) => label)))];
  const pairedUsOn = plans.filter((plan) => plan.pairedThisDevice);
  const isUnseen = plans.some(({ model }) => !model.machine.online);
  const toggle = (id: string): void =>
    setConfirmed(confirmed.includes(id) ? confirmed.filter((it) => it !== id) : [...confirmed, id]);

  const revoke = (): void => {
    onClose();
    if (itself) return revokeThisDevice(machine, cascade);
    const key = crypto.randomUUID();
    batch(() => {
      for (const { model, ids, declined } of plans) {
        const picked = model.machine === machine;
        model.revocations.add({ key, ...identity, ids, declined, picked, cascade });
      }
    });
  };

  const questionsOf = ({ doubtful }: Plan): JSX.Element[] =>
    doubtful.map((other) => (
      <Choice
        key={other.id}
        checked={confirmed.includes(other.id)}
        onChange={() => toggle(other.id)}
      >
        Revoke “{other.label}”<span class="facts">Paired {pairingTime(other)}</span>
        <span class="facts">{likenessOf(other, identity)}</span>
      </Choice>
    ));

  return (
    <div class="stack wrapping">
      {canBeEverywhere && (
        <Choice checked={everywhere} onChange={() => setEverywhere(!everywhere)}>
          On all machines
        </Choice>
      )}
      {onAll ? (
        <div class="card machine-list">
          {plans.map((plan) => (
            <div key={plan.model.machine.id}>
              <p>
                {plan.model.machine.name} <span class="facts">{prospectOf(plan)}</span>
              </p>
              {questionsOf(plan)}
            </div>
          ))}
        </div>
      ) : (
        <>
          <p>
            {itself ? "This device" : "It"} loses its access to {machine.name}{" "}
            {machine.online || itself ? "at once" : "as soon as this app reaches that machine"}.
          </p>
          {!itself && plans.map(questionsOf)}
        </>
      )}
      {(paired.length > 0 || pairedUsOn.length > 0 || isUnseen) && (
        <Choice checked={cascade} onChange={() => setCascade(!cascade)}>
          Also revoke what it paired{paired.length > 0 && `: ${paired.join(", ")}`}
        </Choice>
      )}
      {cascade && pairedUsOn.length > 0 && (
        <p class="muted small" role="status">
          That would include this device, which it paired with{" "}
          {listOf(pairedUsOn.map(({ model }) => model.machine.name))}. This device is left out, and
          so is what you paired from here.
        </p>
      )}
      <div class="actions">
        <button class="button" onClick={onClose}>
          Cancel
        </button>
        <button class="button danger" onClick={revoke}>
          Revoke
        </button>
      </div>
    </div>
  );
}

interface ChoiceProps {
  checked: boolean;
  onChange: () => void;
  children: ComponentChildren;
}

function Choice({ checked, onChange, children }: ChoiceProps): JSX.Element {
  return (
    <label class="row choice">
      <span class="grow">{children}</span>
      <input type="checkbox" checked={checked} onChange={onChange} />
    </label>
  );
}

/** `picked` is the device, on the machine from whose list the user picked it. */
function planFor(
  model: MachineModel,
  identity: Identity,
  confirmed: string[],
  picked?: DescribedDevice,
): Plan {
  const devices = model.machine.lastDevices.value ?? [];
  const ownId = model.machine.pairing.deviceId;
  const matches = findDevice(identity, devices, ownId);
  const certain = picked ?? matches.certain;
  const others = matches.lookalikes.filter(({ id }) => id !== certain?.id);
  // In that list the user has already told it from the others of its name.
  const doubtful = others.filter(
    ({ installId }) => !picked || (installId && installId === picked.installId),
  );
  const chosen = doubtful.filter(({ id }) => confirmed.includes(id));
  const ids = [...(certain ? [certain] : []), ...chosen].map(({ id }) => id);
  return {
    model,
    ids,
    certain,
    doubtful,
    declined: others.map(({ id }) => id).filter((id) => !ids.includes(id)),
    paired: pairedThrough(ids, devices, ownId),
    pairedThisDevice: pairedThrough(ids, devices).some(({ id }) => id === ownId),
  };
}

function prospectOf({ model: { machine }, certain, doubtful }: Plan): string {
  if (isFinal(machine.connection.state.value))
    return "This device has no access to revoke it there";
  if (!machine.online) return "Out of reach: pending until this app reaches it";
  if (certain) return `The one paired ${pairingTime(certain)}`;
  return doubtful.length > 0 ? "Is this the same device?" : "Not found there";
}

/** This is never left pending: access that ends days later would come as a surprise. */
function revokeThisDevice(machine: Machine, cascade: boolean): void {
  const key = `revoke ${machine.id}`;
  withdrawNotice(key);
  const wasConnected = machine.connection.channel.peek() !== undefined;
  const id = machine.pairing.deviceId;
  machine.request({ type: "revoke", id, cascade }).catch((error: unknown) => {
    // The daemon cuts this channel as it revokes this device, and the machine's state then says so.
    if (wasConnected && isLost(error)) return;
    showNotice({
      key,
      text: `Revoking this device is not confirmed. ${messageOf(error)}`,
      action: { label: "Try again", run: () => revokeThisDevice(machine, cascade) },
    });
  });
}
