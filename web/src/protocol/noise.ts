/** The initiator of Noise IK and IKpsk1 with 25519, AESGCM and SHA256, on WebCrypto alone. */

import { type Bytes, EMPTY, concat, utf8 } from "./bytes";

/** An X25519 key pair. The private key stays inside WebCrypto. */
export interface KeyPair {
  privateKey: CryptoKey;
  publicKey: Bytes;
}

/** A handshake's inputs. `local` and `remote` are the static keys, and a `psk` selects IKpsk1. */
export interface InitiatorKeys {
  prologue: Bytes;
  local: KeyPair;
  remote: Bytes;
  /** Must be fresh for each handshake. */
  ephemeral: KeyPair;
  psk?: Bytes;
}

/** A finished handshake: the responder's payload, and a cipher for each direction. */
export interface Established {
  payload: Bytes;
  sending: Cipher;
  receiving: Cipher;
}

/** A handshake that has produced its first `message`, and waits for the responder's. */
export interface Initiated {
  message: Bytes;
  /** Rejects unless `answer` is the responder's message 2. */
  finish(answer: Bytes): Promise<Established>;
}

const KEY_BYTES = 32;
/** WebKit on Linux fails to make a key whose first byte is zero, one in 256 (its bug 307095). */
const KEY_ATTEMPTS = 5;

/** Makes a key pair. It must be `extractable` only if it is to be wrapped for storage. */
export async function generateKeyPair(extractable = false): Promise<KeyPair> {
  const generate = (attempts: number): Promise<CryptoKey | CryptoKeyPair> =>
    crypto.subtle.generateKey("X25519", extractable, ["deriveBits"]).catch((error: Error) => {
      if (error.name !== "OperationError" || attempts === 1) throw error;
      return generate(attempts - 1);
    });
  const pair = (await generate(KEY_ATTEMPTS)) as CryptoKeyPair;
  const publicKey = new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey));
  return { privateKey: pair.privateKey, publicKey };
}

/** Writes the first message of a handshake, with `payload` encrypted in it. */
export async function initiate(keys: InitiatorKeys, payload: Bytes): Promise<Initiated> {
  const { local, remote, ephemeral, psk } = keys;
  const state = new SymmetricState(`Noise_IK${psk ? "psk1" : ""}_25519_AESGCM_SHA256`);
  const mixEphemeral = async (key: Bytes): Promise<void> => {
    await state.mixHash(key);
    if (psk) await state.mixKey(key);
  };

  await state.mixHash(keys.prologue);
  await state.mixHash(remote);
  await mixEphemeral(ephemeral.publicKey);
  await state.mixKey(await diffieHellman(ephemeral, remote));
  const identity = await state.encrypt(local.publicKey);
  await state.mixKey(await diffieHellman(local, remote));
  if (psk) await state.mixKeyAndHash(psk);

  return {
    message: concat([ephemeral.publicKey, identity, await state.encrypt(payload)]),
    async finish(answer) {
      const theirs = answer.slice(0, KEY_BYTES);
      await mixEphemeral(theirs);
      await state.mixKey(await diffieHellman(ephemeral, theirs));
      await state.mixKey(await diffieHellman(local, theirs));
      return { payload: await state.decrypt(answer.slice(KEY_BYTES)), ...(await state.split()) };
    },
  };
}

/** AES-GCM for one direction. Nonces are counted in the order of the calls. */
export class Cipher {
  #count = 0n;
  readonly #key: CryptoKey;

  private constructor(key: CryptoKey) {
    this.#key = key;
  }

  static async of(key: Bytes): Promise<Cipher> {
    return new Cipher(
      await crypto.subtle.importKey("raw", key, "AES-GCM", false, ["encrypt", "decrypt"]),
    );
  }

  async encrypt(plain: Bytes, associated: Bytes = EMPTY): Promise<Bytes> {
    return new Uint8Array(await crypto.subtle.encrypt(this.#next(associated), this.#key, plain));
  }

  async decrypt(sealed: Bytes, associated: Bytes = EMPTY): Promise<Bytes> {
    return new Uint8Array(await crypto.subtle.decrypt(this.#next(associated), this.#key, sealed));
  }

  #next(additionalData: Bytes): AesGcmParams {
    const iv = new Uint8Array(12);
    new DataView(iv.buffer).setBigUint64(4, this.#count++);
    return { name: "AES-GCM", iv, additionalData };
  }
}

/**
 * The handshake hash, the chaining key and the current cipher, as the Noise specification has them.
 */
class SymmetricState {
  #hash = new Uint8Array(KEY_BYTES);
  #chain: Bytes;
  // IK mixes in a key before it encrypts anything.
  #cipher!: Cipher;

  /** Both protocol names fit in a hash's length, so they are padded and not hashed. */
  constructor(name: string) {
    this.#hash.set(utf8(name));
    this.#chain = this.#hash;
  }

  async mixHash(data: Bytes): Promise<void> {
    this.#hash = new Uint8Array(await crypto.subtle.digest("SHA-256", concat([this.#hash, data])));
  }

  async mixKey(material: Bytes): Promise<void> {
    const [chain, key] = await this.#derive(material);
    this.#chain = chain;
    this.#cipher = await Cipher.of(key);
  }

  async mixKeyAndHash(material: Bytes): Promise<void> {
    const [chain, hash, key] = await this.#derive(material);
    this.#chain = chain;
    await this.mixHash(hash);
    this.#cipher = await Cipher.of(key);
  }

  async encrypt(plain: Bytes): Promise<Bytes> {
    const sealed = await this.#cipher.encrypt(plain, this.#hash);
    await this.mixHash(sealed);
    return sealed;
  }

  async decrypt(sealed: Bytes): Promise<Bytes> {
    const plain = await this.#cipher.decrypt(sealed, this.#hash);
    await this.mixHash(sealed);
    return plain;
  }

  async split(): Promise<{ sending: Cipher; receiving: Cipher }> {
    const [sending, receiving] = await this.#derive(EMPTY);
    return { sending: await Cipher.of(sending), receiving: await Cipher.of(receiving) };
  }

  /** Noise's HKDF is RFC 5869's, with the chaining key as salt and no info. */
  async #derive(material: Bytes): Promise<[Bytes, Bytes, Bytes]> {
    const key = await crypto.subtle.importKey("raw", material, "HKDF", false, ["deriveBits"]);
    const hkdf = { name: "HKDF", hash: "SHA-256", salt: this.#chain, info: EMPTY };
    const output = new Uint8Array(await crypto.subtle.deriveBits(hkdf, key, 3 * KEY_BYTES * 8));
    return [
      output.slice(0, KEY_BYTES),
      output.slice(KEY_BYTES, 2 * KEY_BYTES),
      output.slice(2 * KEY_BYTES),
    ];
  }
}

async function diffieHellman(ours: KeyPair, theirs: Bytes): Promise<Bytes> {
  const key = await crypto.subtle.importKey("raw", theirs, "X25519", true, []);
  const x25519 = { name: "X25519", public: key };
  return new Uint8Array(await crypto.subtle.deriveBits(x25519, ours.privateKey, KEY_BYTES * 8));
}
