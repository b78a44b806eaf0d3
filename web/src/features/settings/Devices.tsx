/** The devices that are paired with a machine. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Machine } from "../../client/machine";
import { Icon } from "../../ui/Icon";
import { Confirm, Rename } from "../../ui/Prompts";
import { Sheet } from "../../ui/Sheet";
import { showNotice, withdrawNotice } from "../../ui/notices";
import { isLost, messageOf } from "../../protocol/errors";
import type { DeviceInfo } from "../../protocol/messages";

/** One row for each device, which opens a sheet to rename or revoke it. */
export function Devices({ machine }: { machine: Machine }): JSX.Element {
  const [chosen, setChosen] = useState<DeviceInfo>();
  const devices = machine.devices.value ?? [];
  const describe = ({ id, connected, pairedAt, pairedBy }: DeviceInfo): string => {
    const date = new Date(pairedAt * 1000).toLocaleDateString(undefined, { dateStyle: "medium" });
    const pairer = devices.find((device) => device.id === pairedBy)?.label ?? "a revoked device";
    const status = id === machine.pairing.deviceId ? "This device" : connected && "Connected";
    return `${status ? `${status} · paired` : "Paired"} ${date}${pairedBy ? ` by ${pairer}` : ""}`;
  };
  return (
    <div class="devices">
      {devices.map((device) => (
        <button key={device.id} class="row" onClick={() => setChosen(device)}>
          <Icon name="phone" />
          <span class="grow">
            <span class="clip">{device.label}</span>
            <span class="facts">{describe(device)}</span>
          </span>
          <Icon name="forward" size={16} />
        </button>
      ))}
      {chosen && (
        <DeviceMenu machine={machine} device={chosen} onClose={() => setChosen(undefined)} />
      )}
    </div>
  );
}

interface MenuProps {
  machine: Machine;
  device: DeviceInfo;
  onClose: () => void;
}

function DeviceMenu({ machine, device, onClose }: MenuProps): JSX.Element {
  const [step, setStep] = useState<"rename" | "revoke">();
  const [cascade, setCascade] = useState(false);
  const { id, label } = device;
  const itself = id === machine.pairing.deviceId;
  const pairedByIt = machine.devices.value?.filter(({ pairedBy }) => pairedBy === id) ?? [];

  const rename = (name: string): Promise<unknown> =>
    machine.request({ type: "renameDevice", id, label: name });
  const revoke = (): void => {
    revokeDevice(machine, device, cascade);
    onClose();
  };

  if (step === "rename") {
    return <Rename title="Rename device" name={label} onRename={rename} onClose={onClose} />;
  }
  if (step === "revoke") {
    return (
      <Confirm title={`Revoke ${label}?`} verb="Revoke" onConfirm={revoke} onClose={onClose}>
        <p>
          {itself ? "This device" : "It"} loses its access to {machine.name} at once.
        </p>
        {pairedByIt.length > 0 && (
          <label class="row">
            <span class="grow">
              Also revoke what it paired: {pairedByIt.map((each) => each.label).join(", ")}
            </span>
            <input type="checkbox" checked={cascade} onChange={() => setCascade(!cascade)} />
          </label>
        )}
      </Confirm>
    );
  }
  return (
    <Sheet title={label} onClose={onClose}>
      <div class="menu">
        <button class="row" onClick={() => setStep("rename")}>
          <Icon name="edit" /> Rename
        </button>
        <button class="row danger" onClick={() => setStep("revoke")}>
          <Icon name="trash" /> Revoke
        </button>
      </div>
    </Sheet>
  );
}

/** A failure gets a notice with a retry button, since the device's row may be gone by then. */
function revokeDevice(machine: Machine, device: DeviceInfo, cascade: boolean): void {
  const { id, label } = device;
  const key = `revoke ${id}`;
  withdrawNotice(key);
  machine.request({ type: "revoke", id, cascade }).catch((error: unknown) => {
    // The daemon cuts this channel as it revokes this device, and the machine's state then says so.
    if (id === machine.pairing.deviceId && isLost(error)) return;
    showNotice({
      key,
      text: `Revoking “${label}” is not confirmed. ${messageOf(error)}`,
      action: { label: "Try again", run: () => revokeDevice(machine, device, cascade) },
    });
  });
}
