/**
 * The two Noise handshakes with a daemon: pairing, and opening a channel. The caller does the I/O.
 */

import { type Bytes, EMPTY, concat, fromHex, parseJson, utf8 } from "./bytes";
import { Disconnected, WireError } from "./errors";
import type { LinkPart } from "./link";
import type { DeviceDescription, Refusal } from "./messages";
import { type Cipher, type KeyPair, initiate } from "./noise";

/** The version of both handshakes. Links have versions of their own. */
const HANDSHAKE_VERSION = 1;

/** All that a paired device needs to open a channel. */
export interface Credentials {
  machineId: string;
  daemonKey: Bytes;
  deviceKey: KeyPair;
}

/** What the daemon tells a device that it has paired. `expiresAt` is in Unix seconds. */
export interface Paired {
  deviceId: string;
  machineName: string;
  expiresAt?: number;
}

/** A channel's keys, one for each direction. */
export interface Ciphers {
  sending: Cipher;
  receiving: Cipher;
}

/** A handshake that has begun: send `request`, and give the answer to `finish`. */
export interface Handshake<Result> {
  request: Bytes;
  /** Rejects with `Disconnected` if the daemon refuses, or speaks another version. */
  finish(answer: Bytes): Promise<Result>;
}

/** What a device tells the daemon when it pairs. `label` is its name in the list of devices. */
export interface PairingRequest extends DeviceDescription {
  label: string;
  /** Lets a daemon that can't store the pairing say why. `finish` then rejects with `WireError`. */
  errors?: true;
}

type PairingAnswer = Paired | { error: Refusal };

/** Begins to pair the key `local`, with the link's secret as proof that this is allowed. */
export async function beginPairing(
  link: LinkPart,
  local: KeyPair,
  ephemeral: KeyPair,
  request: PairingRequest,
): Promise<Handshake<Paired>> {
  const prologue = prologueOf("transom pairing", link.machineId);
  const noise = await initiate(
    { prologue, local, ephemeral, remote: link.daemonKey, psk: link.secret },
    utf8(JSON.stringify(request)),
  );
  return {
    request: concat([[HANDSHAKE_VERSION], noise.message]),
    async finish(answer) {
      const granted = parseJson((await noise.finish(bodyOf(answer))).payload) as PairingAnswer;
      if ("error" in granted) throw new WireError(granted.error.code, granted.error.msg);
      return granted;
    },
  };
}

/** Begins the handshake that opens a channel for a paired device. */
export async function beginChannel(
  { machineId, daemonKey, deviceKey }: Credentials,
  ephemeral: KeyPair,
): Promise<Handshake<Ciphers>> {
  const prologue = prologueOf("transom channel", machineId);
  const noise = await initiate({ prologue, local: deviceKey, ephemeral, remote: daemonKey }, EMPTY);
  return {
    request: concat([[HANDSHAKE_VERSION], noise.message]),
    async finish(answer) {
      const { payload, ...ciphers } = await noise.finish(bodyOf(answer));
      const { status } = parseJson(payload) as { status: string };
      if (status === "ok") return ciphers;
      throw new Disconnected(status === "revoked" || status === "expired" ? status : "unknown");
    },
  };
}

/** Binds a handshake to its purpose, version and machine, so it can't be replayed for another. */
function prologueOf(purpose: string, machineId: string): Bytes {
  return concat([utf8(purpose), [HANDSHAKE_VERSION], fromHex(machineId)]);
}

/** Strips the version byte. An answer of only that byte is a refusal, in the daemon's version. */
function bodyOf(answer: Bytes): Bytes {
  const [version = HANDSHAKE_VERSION] = answer;
  if (answer.length === 1) {
    if (version === HANDSHAKE_VERSION) throw new Disconnected("refused");
    throw new Disconnected(version > HANDSHAKE_VERSION ? "appOutdated" : "daemonOutdated");
  }
  if (version !== HANDSHAKE_VERSION)
    throw new Disconnected("garbled", "the answer has another version");
  return answer.slice(1);
}
