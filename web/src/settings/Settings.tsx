/** Machines with their devices, and this browser's preferences. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { BackLink } from "../app/BackLink";
import { ADD_URL, followLink } from "../app/routes";
import { StatusAdvice, StatusLabel } from "../connection/Status";
import type { Machine } from "../connection/machine";
import { forgetMachine } from "../connection/machines";
import { Icon } from "../design/Icon";
import { Confirm } from "../design/Prompts";
import { Sheet } from "../design/Sheet";
import { lazy } from "../design/lazy";
import { toastError } from "../design/toast";
import { NotificationSettings } from "../notify/Settings";
import { predictEcho, screenReader } from "../storage/preferences";
import { Devices } from "./Devices";
import { TextSize } from "./TextSize";
import "./settings.css";

const Invitation = lazy(async () => (await import("./Invitation")).Invitation);

export function Settings({ machines }: { machines: Machine[] }): JSX.Element {
  return (
    <div class="page settings">
      <div class="bar">
        <BackLink />
        <h1>Settings</h1>
      </div>
      <div class="page-body">
        {machines.map((machine) => (
          <MachineSettings key={machine.pairing.deviceId} machine={machine} />
        ))}
        <a class="button" href={ADD_URL} onClick={followLink}>
          <Icon name="plus" size={20} /> Add a machine
        </a>
        <NotificationSettings machines={machines} />
        <section class="machine">
          <div class="machine-heading">
            <h2>Terminal</h2>
          </div>
          <div class="card">
            <TextSize />
            <label class="row">
              <Icon name="edit" />
              <span class="grow">Show typing early on a slow link</span>
              <input
                type="checkbox"
                checked={predictEcho.value}
                onChange={(event) => (predictEcho.value = event.currentTarget.checked)}
              />
            </label>
            <label class="row">
              <Icon name="terminal" />
              <span class="grow">Screen reader support</span>
              <input
                type="checkbox"
                checked={screenReader.value}
                onChange={(event) => (screenReader.value = event.currentTarget.checked)}
              />
            </label>
          </div>
        </section>
      </div>
    </div>
  );
}

function MachineSettings({ machine }: { machine: Machine }): JSX.Element {
  const [sheet, setSheet] = useState<"invite" | "forget">();
  const close = (): void => setSheet(undefined);
  const forget = async (): Promise<void> => {
    close();
    // The daemon cuts the channel as it revokes, so an answer may never come.
    await machine.request({ type: "revoke", id: machine.pairing.deviceId }).catch(() => {});
    await forgetMachine(machine);
  };
  const release = machine.welcome.value?.release;
  return (
    <section class="machine" aria-label={`Devices of ${machine.name}`}>
      <div class="machine-heading">
        <h2 class="clip">{machine.name}</h2>
        <span class="grow footnote">{release && `Transom ${release}`}</span>
        <StatusLabel machine={machine} />
      </div>
      <StatusAdvice machine={machine} />
      <div class="card">
        {machine.online && (
          <>
            <Devices machine={machine} />
            <button class="row" onClick={() => setSheet("invite")}>
              <Icon name="scan" /> Pair another device
            </button>
          </>
        )}
        <button class="row danger" onClick={() => setSheet("forget")}>
          <Icon name="trash" /> Forget this machine
        </button>
      </div>
      {sheet === "invite" && (
        <Sheet title="Pair another device" onClose={close}>
          <Invitation machine={machine} onPaired={close} />
        </Sheet>
      )}
      {sheet === "forget" && (
        <Confirm
          title={`Forget ${machine.name}?`}
          verb="Forget"
          onConfirm={() => void forget().catch(toastError)}
          onClose={close}
        >
          <p>
            This device's key, drafts and sent messages for it are deleted. Its sessions keep
            running, and you can pair again.
          </p>
        </Confirm>
      )}
    </section>
  );
}
