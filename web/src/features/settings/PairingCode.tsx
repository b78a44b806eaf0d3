/** A pairing link for another device, as a QR code, and what becomes of it on each machine. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Machine } from "../../client/machine";
import { machines as allMachines } from "../../client/machines";
import { listOf } from "../../model/list-of";
import * as limits from "../../protocol/generated/limits";
import { Icon } from "../../ui/Icon";
import { NOT_COPIED, writeClipboard } from "../../ui/toast";
import { QrCode } from "./QrCode";
import { type Invitation, type Invited, invite, whyNot } from "./invitation";

/** Timers stand still while a phone sleeps, so the expiry is checked against the clock. */
const CHECK_MS = 500;
const LIFETIME_MINUTES = limits.PAIRING_LINK_LIFETIME_MS / 60_000;
const EXPIRED = "The code has expired.";
const LOST = "The connection was lost, so the code may no longer work.";

/** `text` is the line under the machine's name. */
interface Row {
  machine: Machine;
  kind: "waiting" | "paired" | "ended" | "leftOut";
  text: string;
  isError?: boolean;
}

interface Props {
  machines: Machine[];
  onPaired: () => void;
}

/** Shows a new link for these machines, and calls `onPaired` once a device has paired with all. */
export function PairingCode({ machines, onPaired }: Props): JSX.Element {
  // A new code is only for the machines that the earlier ones did not pair.
  const [pairedBefore, setPairedBefore] = useState<Row[]>([]);
  const [invitation, setInvitation] = useState<Invitation>();
  const [expired, setExpired] = useState(false);
  const [copied, setCopied] = useState<boolean>();

  useEffect(() => {
    let timer: ReturnType<typeof setInterval> | undefined;
    let isCurrent = true;
    const wanted = machines.filter((each) => !pairedBefore.some(({ machine }) => machine === each));
    void invite(wanted, allMachines.peek() ?? []).then((made) => {
      if (!isCurrent) return;
      setInvitation(made);
      timer = setInterval(() => Date.now() >= made.expiresAt && setExpired(true), CHECK_MS);
    });
    return () => {
      isCurrent = false;
      clearInterval(timer);
    };
  }, [pairedBefore]);

  const rows: Row[] = [
    ...pairedBefore,
    ...(invitation?.invited.map((invited) => rowOf(invited, expired)) ?? []),
    ...[...(invitation?.leftOut ?? [])].map(([machine, reason]): Row => {
      return { machine, kind: "leftOut", text: reason };
    }),
  ];
  const those = (kind: Row["kind"]): Row[] => rows.filter((row) => row.kind === kind);
  const isComplete = invitation && rows.length > 0 && those("paired").length === rows.length;
  useEffect(() => void (isComplete && onPaired()), [isComplete]);

  const renew = (): void => {
    setInvitation(undefined);
    setExpired(false);
    setCopied(undefined);
    setPairedBefore(those("paired"));
  };
  const waiting = those("waiting");
  const missing = [...those("ended"), ...those("leftOut")];
  const url = waiting.length > 0 ? invitation?.url : undefined;
  const copy = (): void => void writeClipboard(url ?? "").then(setCopied);
  const [only] = machines.length === 1 ? rows : [];
  const hasRoom = waiting.length < limits.LINK_MACHINES;
  const canRenew = hasRoom && missing.some(({ machine }) => !whyNot(machine));
  // A machine whose connection was lost may honour the code all the same.
  const open = [...waiting, ...those("ended")];
  const names = open.length > 3 ? `${open.length} machines` : listOf(open.map(nameOf));

  return (
    <div class="stack invitation wrapping">
      {!invitation && <div class="qr" />}
      {url && (
        <>
          <QrCode text={url} />
          <p class="muted small">
            Whoever scans this first gets full access to {names}. It lasts {LIFETIME_MINUTES}{" "}
            minutes.
          </p>
          <button class="button" onClick={copy}>
            <Icon name={copied ? "check" : "copy"} size={20} />{" "}
            {copied ? "Copied" : "Copy the link"}
          </button>
          {(copied === false || only?.isError) && (
            <p class="error" role="alert">
              {copied === false ? NOT_COPIED : only?.text}
            </p>
          )}
        </>
      )}
      {only && missing.length > 0 && (
        <p class="empty" role="alert">
          {only.text}
        </p>
      )}
      {!only && rows.length > 0 && <MachineRows rows={rows} />}
      {missing.length > 0 && (canRenew || !url) && (
        <button class="button" disabled={!canRenew} onClick={renew}>
          Make a new code
        </button>
      )}
    </div>
  );
}

const nameOf = ({ machine }: Row): string => machine.name;

function rowOf({ machine, ...before }: Invited, expired: boolean): Row {
  const [device, error] = [machine.invitedDevice.value, machine.lastErrorEvent.value];
  if (device && device !== before.invitedDevice) {
    return { machine, kind: "paired", text: `Paired with “${device.label}”` };
  }
  if (expired) return { machine, kind: "ended", text: EXPIRED };
  // A daemon that restarts forgets its links, and from here that looks like any lost channel.
  if (machine.connection.channel.value !== before.channel) {
    return { machine, kind: "ended", text: LOST, isError: true };
  }
  return error && error !== before.lastErrorEvent
    ? { machine, kind: "waiting", text: error.msg, isError: true }
    : { machine, kind: "waiting", text: "In this code" };
}

function MachineRows({ rows }: { rows: Row[] }): JSX.Element {
  return (
    <div class="card machine-list" role="status">
      {rows.map(({ machine, kind, text, isError }) => (
        <p key={machine.id}>
          {machine.name}{" "}
          <span class="facts">
            <span class={isError || kind === "leftOut" ? "bad" : kind === "paired" ? "good" : ""}>
              {kind === "leftOut" ? `Left out. ${text}` : text}
            </span>
          </span>
        </p>
      ))}
    </div>
  );
}
