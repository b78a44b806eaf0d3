/** Puts into words where one revocation stands on all its machines. It claims only what was confirmed. */

import { listOf } from "../list-of";
import type { Doubt } from "./deliver";
import type { RevocationStatus } from "./revocations";

/** A revocation's status on the machine of this name. */
export interface MachineStatus {
  name: string;
  status: RevocationStatus;
  /** It is held only in memory. */
  unsaved?: boolean;
}

/** Sentences that cover every machine in `statuses`, for the device called `label`. */
export function summarise(label: string, statuses: MachineStatus[]): string {
  const sentences: string[] = [];
  const say = (
    applies: (status: RevocationStatus) => boolean,
    sentence: (machines: string, device: string) => string,
  ): void => {
    const names = statuses.filter(({ status }) => applies(status)).map(({ name }) => name);
    if (names.length > 0) sentences.push(sentence(listOf(names), `“${label}”`));
  };
  const is = (kind: RevocationStatus["kind"]) => (status: RevocationStatus) => status.kind === kind;
  const doubts = (doubt: Doubt) => (status: RevocationStatus) =>
    "doubts" in status && Boolean(status.doubts?.includes(doubt));

  say(is("revoked"), (on, it) => `${it} is revoked on ${on}.`);
  const isAbsent = (status: RevocationStatus): boolean =>
    is("notFound")(status) && !doubts("lookalike")(status);
  say(isAbsent, (on, it) => `${it} was not found on ${on}.`);
  say(doubts("unrecognised"), (on) => `It may be paired with ${on} under another name.`);
  say(doubts("lookalike"), (on, it) => `A device that looks like ${it} stays paired with ${on}.`);
  say(doubts("untraced"), (on) => `On ${on}, check the devices that a revoked device paired.`);
  say(is("cancelled"), (on, it) => `You stopped revoking ${it} on ${on}.`);
  say(is("sending"), (on, it) => `Revoking ${it} on ${on}…`);
  say(is("offline"), (on, it) => `Revoking ${it} is pending on ${on}, until the next contact.`);
  say(is("ask"), (on, it) => `On ${on}, a device looks like ${it}. Say whether to revoke it.`);
  say(
    is("noAccess"),
    (on, it) =>
      `${it} is not revoked on ${on}, where this device has no access. Run “transom revoke” there.`,
  );
  for (const { name, status } of statuses) {
    if (status.kind !== "failed") continue;
    sentences.push(`Revoking “${label}” on ${name} is not confirmed. ${status.problem}`);
  }
  if (statuses.some(({ unsaved }) => unsaved)) {
    sentences.push("This browser could not store that, so keep the app open until it is done.");
  }
  return sentences.join(" ");
}
