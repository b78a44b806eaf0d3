/** The devices that are paired with a machine. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Machine } from "../../client/machine";
import { Icon } from "../../ui/Icon";
import { Rename } from "../../ui/Prompts";
import { Sheet } from "../../ui/Sheet";
import { lazy } from "../../ui/lazy";
import type { DescribedDevice } from "../../protocol/messages";
import { exposureOf, marksExposure, pairingDate } from "./device-facts";

const RevokeDevice = lazy(async () => (await import("./RevokeDevice")).RevokeDevice);

/**
 * One row for each device, which opens a sheet to rename or revoke it. For a machine that is out of
 * reach it shows the last list, so that a lost phone can be revoked all the same.
 */
export function Devices({ machine }: { machine: Machine }): JSX.Element | null {
  const [chosen, setChosen] = useState<DescribedDevice>();
  const devices = machine.lastDevices.value;
  if (!devices) return null;
  const isCurrent = machine.online && machine.devices.value !== undefined;
  const describe = (device: DescribedDevice): string => {
    const { id, connected, pairedBy } = device;
    const pairer = devices.find((each) => each.id === pairedBy)?.label ?? "a revoked device";
    const isOwn = id === machine.pairing.deviceId;
    const status = isOwn ? "This device" : isCurrent && connected && "Connected";
    return `${status ? `${status} · paired` : "Paired"} ${pairingDate(device)}${pairedBy ? ` by ${pairer}` : ""}`;
  };
  return (
    <div class="devices">
      {!isCurrent && <p class="footnote">Its devices when it was last reached</p>}
      {devices.map((device) => (
        <button key={device.id} class="row" onClick={() => setChosen(device)}>
          <Icon name="phone" />
          <span class="grow">
            <span class="clip">{device.label}</span>
            <span class="facts">{describe(device)}</span>
            {marksExposure(devices) && exposureOf(device) && (
              <span class="facts exposed">{exposureOf(device)}</span>
            )}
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
  device: DescribedDevice;
  onClose: () => void;
}

function DeviceMenu({ machine, device, onClose }: MenuProps): JSX.Element {
  const [step, setStep] = useState<"rename" | "revoke">();
  const { id, label } = device;
  const rename = (name: string): Promise<unknown> =>
    machine.request({ type: "renameDevice", id, label: name });

  if (step === "rename") {
    return <Rename title="Rename device" name={label} onRename={rename} onClose={onClose} />;
  }
  if (step === "revoke") {
    return (
      <Sheet key="revoke" title={`Revoke ${label}?`} onClose={onClose}>
        <RevokeDevice machine={machine} device={device} onClose={onClose} />
      </Sheet>
    );
  }
  return (
    <Sheet title={label} onClose={onClose}>
      {exposureOf(device) && (
        <p class="muted small exposure">
          {exposureOf(device)}. Whoever controls the relay can use such a device's key. To end that,
          put the app on a static host with <code>transom export-app</code> and{" "}
          <code>transom app-url</code>. Then revoke the device, and pair it again with{" "}
          <code>transom pair</code>.
        </p>
      )}
      <div class="menu">
        <button class="row" disabled={!machine.online} onClick={() => setStep("rename")}>
          <Icon name="edit" /> Rename
        </button>
        <button class="row danger" onClick={() => setStep("revoke")}>
          <Icon name="trash" /> Revoke
        </button>
      </div>
    </Sheet>
  );
}
