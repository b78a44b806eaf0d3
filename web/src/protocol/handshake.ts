/** Pairing and the opening of a channel, as bytes in and bytes out. */

import { type Bytes, EMPTY, concat, fromHex, parseJson, utf8 } from "./bytes";
import { Disconnected, WireError } from "./errors";
import { type PairingLink, VERSION } from "./link";
import { type Cipher, type KeyPair, initiate } from "./noise";

/** All that a paired device needs to open a channel. */
export interface Credentials {
  machineId: string;
  daemonKey: Bytes;
  deviceKey: KeyPair;
}

export interface Paired {
  deviceId: string;
  machineName: string;
  expiresAt?: number;
}

export interface Ciphers {
  sending: Cipher;
  receiving: Cipher;
}

export interface Handshake<Result> {
  request: Bytes;
  /** Rejects with `Disconnected` for each refusal that the protocol has. */
  finish(answer: Bytes): Promise<Result>;
}

export interface PairingRequest {
  label: string;
  /** Lets a daemon that can't store the pairing say why. `finish` then rejects with `WireError`. */
  errors?: true;
}

type PairingAnswer = Paired | { error: { code: string; msg: string } };

export async function beginPairing(
  link: PairingLink,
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
    request: concat([[VERSION], noise.message]),
    async finish(answer) {
      const granted = parseJson((await noise.finish(bodyOf(answer))).payload) as PairingAnswer;
      if ("error" in granted) throw new WireError(granted.error.code, granted.error.msg);
      return granted;
    },
  };
}

export async function beginChannel(
  { machineId, daemonKey, deviceKey }: Credentials,
  ephemeral: KeyPair,
): Promise<Handshake<Ciphers>> {
  const prologue = prologueOf("transom channel", machineId);
  const noise = await initiate({ prologue, local: deviceKey, ephemeral, remote: daemonKey }, EMPTY);
  return {
    request: concat([[VERSION], noise.message]),
    async finish(answer) {
      const { payload, ...ciphers } = await noise.finish(bodyOf(answer));
      const { status } = parseJson(payload) as { status: string };
      if (status === "ok") return ciphers;
      throw new Disconnected(status === "revoked" || status === "expired" ? status : "unknown");
    },
  };
}

function prologueOf(purpose: string, machineId: string): Bytes {
  return concat([utf8(purpose), [VERSION], fromHex(machineId)]);
}

function bodyOf(answer: Bytes): Bytes {
  const [version = VERSION] = answer;
  if (answer.length === 1) {
    if (version === VERSION) throw new Disconnected("refused");
    throw new Disconnected(version > VERSION ? "appOutdated" : "daemonOutdated");
  }
  if (version !== VERSION) throw new Disconnected("garbled", "the answer has another version");
  return answer.slice(1);
}
