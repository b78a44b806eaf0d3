/** One pairing link for several machines: each makes its own, and the parts are joined here. */

import type { Machine } from "../../client/machine";
import { isFinal } from "../../client/reconnecting-channel";
import { pairingAddress, servedBy } from "../../platform/hosting";
import { appOrigin } from "../../platform/browser";
import { withTimeout } from "../../platform/timeout";
import { toHex } from "../../protocol/bytes";
import type { Channel } from "../../protocol/channel";
import { messageOf } from "../../protocol/errors";
import { LINK_MACHINES, PAIRING_LINK_LIFETIME_MS } from "../../protocol/generated/limits";
import { type LinkPart, formatLink, leadsToRelaysApp, parseLink } from "../../protocol/link";
import type { DescribedDevice, Refusal } from "../../protocol/messages";

/** One machine that has fallen asleep must not hold up the code for the others. */
const ANSWER_TIMEOUT_MS = 5000;
/** The most that a QR code holds. Only many relays with very long names come near it. */
const QR_CODE_BYTES = 2953;
const OVER_THE_LIMIT = `One code holds no more than ${LINK_MACHINES} machines`;

/** A machine in the link, with its state when it was asked. Any change since is news of the link. */
export interface Invited {
  machine: Machine;
  channel?: Channel;
  invitedDevice?: DescribedDevice;
  lastErrorEvent?: Refusal;
}

/** The result of `invite`. It has no `url` if every machine was left out. */
export interface Invitation {
  url?: string;
  /** By this device's clock, because the machines' clocks may disagree with it. */
  expiresAt: number;
  invited: Invited[];
  /** The reason for each machine that is not in the link. */
  leftOut: Map<Machine, string>;
}

interface Answer extends Invited {
  part: LinkPart;
  /** The app to which the machine's own link leads. */
  address: string;
}

/** Asks each of `wanted` that can be reached for a link. `all` is every machine of this app. */
export async function invite(wanted: Machine[], all: Machine[]): Promise<Invitation> {
  const expiresAt = Date.now() + PAIRING_LINK_LIFETIME_MS;
  const leftOut = new Map<Machine, string>();
  const asked: Machine[] = [];
  for (const machine of wanted) {
    const reason = whyNot(machine) ?? (asked.length === LINK_MACHINES && OVER_THE_LIMIT);
    if (reason) leftOut.set(machine, reason);
    else asked.push(machine);
  }
  const results = await Promise.all(
    asked.map((machine) =>
      ask(machine).catch((error: unknown) => void leftOut.set(machine, messageOf(error))),
    ),
  );
  // Neighbours on one relay share its address, which keeps the code coarse enough to scan.
  const invited = results
    .filter((answer) => answer !== undefined)
    .sort((a, b) => a.part.origin.localeCompare(b.part.origin));
  for (let last = invited.at(-1); last; last = invited.at(-1)) {
    const parts = invited.map(({ part }) => part);
    const url = await formatLink(addressFor(invited, all), parts).catch(() => undefined);
    if (url && url.length <= QR_CODE_BYTES) return { url, expiresAt, invited, leftOut };
    leftOut.set(last.machine, "The code has no room for its relay's address");
    invited.pop();
  }
  return { expiresAt, invited, leftOut };
}

/** Why a machine can't be in a link now, if it can't. */
export function whyNot(machine: Machine): string | undefined {
  if (machine.builtInRelay) return "It has joined no relay, so only its own computer can reach it";
  if (isFinal(machine.connection.state.value)) return "This device has no access to it";
  return machine.online ? undefined : "It is offline";
}

async function ask(machine: Machine): Promise<Answer> {
  const before = {
    channel: machine.connection.channel.peek(),
    invitedDevice: machine.invitedDevice.peek(),
    lastErrorEvent: machine.lastErrorEvent.peek(),
  };
  const late = (): Error => new Error("It did not answer");
  const { url } = await withTimeout(ANSWER_TIMEOUT_MS, machine.request({ type: "pair" }), late);
  const [part] = await parseLink(url);
  const { machineId, daemonKey } = machine.pairing;
  // Otherwise one machine could slip a stranger into the link, or pose as another machine.
  if (part?.machineId !== machineId || toHex(part.daemonKey) !== toHex(daemonKey)) {
    throw new Error("Its link was for another machine");
  }
  return { machine, ...before, part, address: url.slice(0, url.indexOf("#")) };
}

/**
 * The link leads to this app. But an app from a relay may live on only in this browser's cache, once
 * its machines have left that relay or have turned to a static host. If their own links then agree
 * on another app, the link leads there.
 */
function addressFor(answers: Answer[], all: Machine[]): string {
  const isInUse = all.some((each) => each.relay.peek() === appOrigin() && !each.builtInRelay);
  const [theirs, ...others] = new Set(answers.map(({ address }) => address));
  if (servedBy() === "static" || !theirs || others.length > 0) return pairingAddress();
  return isInUse && leadsToRelaysApp(theirs) ? pairingAddress() : theirs;
}
