/** Machines with their devices, and this browser's preferences. */

import type { ComponentChildren, FunctionComponent, JSX } from "preact";
import { useState } from "preact/hooks";
import { BackLink } from "../../ui/BackLink";
import { ADD_URL, DIAGNOSTICS_URL, followLink } from "../../platform/routes";
import { StatusAdvice, StatusLabel } from "../../ui/Status";
import { renameMachine } from "../../client/machines";
import type { MachineModel } from "../../model/machine";
import { Icon } from "../../ui/Icon";
import { Rename } from "../../ui/Prompts";
import { Sheet } from "../../ui/Sheet";
import { lazy } from "../../ui/lazy";
import { predictEcho, screenReader, touchFirst } from "../../platform/storage/preferences";
import { relayName } from "../../protocol/relay-origin";
import { Devices } from "./Devices";
import { ForgetMachine, type OnForgotten } from "./ForgetMachine";
import { PendingRevocations } from "./PendingRevocations";
import { TextSize } from "../../ui/TextSize";
import "./settings.css";

const PairingCode = lazy(async () => (await import("./PairingCode")).PairingCode);
const MoveRelay = lazy(async () => (await import("./MoveRelay")).MoveRelay);

interface Props {
  models: MachineModel[];
  onForgotten: OnForgotten;
  /** The sheet that edits the key bar. */
  KeyBarSheet: FunctionComponent<{ onClose: () => void }>;
  /** Sections from other features, shown after the machines. */
  children: ComponentChildren;
}

/** The Settings page. */
export function Settings({ models, onForgotten, KeyBarSheet, children }: Props): JSX.Element {
  const [editingKeys, setEditingKeys] = useState(false);
  const [pairing, setPairing] = useState(false);
  const several = models.length > 1;
  return (
    <div class="page settings">
      <div class="bar">
        <BackLink />
        <h1>Settings</h1>
      </div>
      <div class="page-body">
        {several && (
          <button class="button" onClick={() => setPairing(true)}>
            <Icon name="scan" size={20} /> Pair another device
          </button>
        )}
        {models.map((model) => (
          <MachineSettings
            key={model.machine.pairing.deviceId}
            model={model}
            several={several}
            onForgotten={onForgotten}
          />
        ))}
        <a class="button" href={ADD_URL} onClick={followLink}>
          <Icon name="plus" size={20} /> Add a machine
        </a>
        {children}
        <section class="machine">
          <div class="machine-heading">
            <h2>Terminal</h2>
          </div>
          <div class="card">
            <TextSize />
            {touchFirst && (
              <button class="row" onClick={() => setEditingKeys(true)}>
                <Icon name="keyboard" />
                <span class="grow">Key bar</span>
                <Icon name="forward" size={16} />
              </button>
            )}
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
        <div class="card">
          <a class="row" href={DIAGNOSTICS_URL} onClick={followLink}>
            <Icon name="search" />
            <span class="grow">Diagnostics</span>
            <Icon name="forward" size={16} />
          </a>
        </div>
      </div>
      {pairing && (
        <Sheet title="Pair another device" onClose={() => setPairing(false)}>
          <PairingCode
            machines={models.map(({ machine }) => machine)}
            onPaired={() => setPairing(false)}
          />
        </Sheet>
      )}
      {editingKeys && <KeyBarSheet onClose={() => setEditingKeys(false)} />}
    </div>
  );
}

interface MachineProps {
  model: MachineModel;
  /** There are other machines, and one button above them pairs a device with all. */
  several: boolean;
  onForgotten: OnForgotten;
}

function MachineSettings({ model, several, onForgotten }: MachineProps): JSX.Element {
  const { machine, revocations } = model;
  const pairTitle = several ? "Pair a device with only this machine" : "Pair another device";
  const [sheet, setSheet] = useState<"pair" | "relay" | "rename" | "forget">();
  const close = (): void => setSheet(undefined);
  const release = machine.welcome.value?.release;
  return (
    <section class="machine" aria-label={`Devices of ${machine.name}`}>
      <div class="machine-heading">
        <h2 class="clip">{machine.name}</h2>
        <span class="grow footnote">{release && `Transom ${release}`}</span>
        <StatusLabel machine={machine} />
      </div>
      <StatusAdvice machine={machine} />
      <PendingRevocations revocations={revocations} />
      <div class="card">
        <Devices machine={machine} />
        {machine.online && (
          <button class="row" onClick={() => setSheet("pair")}>
            <Icon name="scan" /> {pairTitle}
          </button>
        )}
        {!machine.builtInRelay && (
          <button class="row relay" onClick={() => setSheet("relay")}>
            <Icon name="relay" />
            <span class="grow wrapping">
              Relay <span class="facts">{relayName(machine.relay.value)}</span>
            </span>
            <Icon name="forward" size={16} />
          </button>
        )}
        <button class="row" onClick={() => setSheet("rename")}>
          <Icon name="edit" /> Rename this machine
        </button>
        <button class="row danger" onClick={() => setSheet("forget")}>
          <Icon name="trash" /> Forget this machine
        </button>
      </div>
      {sheet === "pair" && (
        <Sheet title={several ? `Pair a device with ${machine.name}` : pairTitle} onClose={close}>
          {machine.builtInRelay ? (
            <NeedsRelay />
          ) : (
            <PairingCode machines={[machine]} onPaired={close} />
          )}
        </Sheet>
      )}
      {sheet === "relay" && (
        <Sheet title={`Relay of ${machine.name}`} onClose={close}>
          <MoveRelay machine={machine} onClose={close} />
        </Sheet>
      )}
      {sheet === "rename" && (
        <Rename
          title="Rename machine"
          name={machine.customName.value ?? ""}
          placeholder={machine.hostName}
          onRename={(name) => renameMachine(machine, name)}
          onClose={close}
        />
      )}
      {sheet === "forget" && (
        <ForgetMachine
          machine={machine}
          unrevoked={revocations.pending.map(({ label }) => label)}
          onForgotten={onForgotten}
          onClose={close}
        />
      )}
    </section>
  );
}

/** A link to the relay inside the daemon names `localhost`, which on a phone is the phone. */
function NeedsRelay(): JSX.Element {
  return (
    <div class="stack">
      <p>Only this computer can reach Transom now, because it has joined no relay.</p>
      <p>
        To pair a phone, set up a relay with <code>transom-relay serve</code>. Then run{" "}
        <code>transom join</code> here with its join link, and <code>transom pair</code>.
      </p>
      <p class="muted small">
        For another browser on this computer, <code>transom pair</code> is enough.
      </p>
    </div>
  );
}
