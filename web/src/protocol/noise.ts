/** The initiator of Noise IK and IKpsk1 with 25519, AESGCM and SHA256, on WebCrypto alone. */

import { type Bytes, EMPTY, concat, utf8 } from "./bytes";

export interface KeyPair {
  privateKey: CryptoKey;
  publicKey: Bytes;
}

export interface Initiator {
  prologue: Bytes;
  local: KeyPair;
  remote: Bytes;
  /** Must be fresh for each handshake. */
  ephemeral: KeyPair;
  psk?: Bytes;
}

export interface Established {
  payload: Bytes;
  sending: Cipher;
  receiving: Cipher;
}

export interface Initiated {
  message: Bytes;
  /** Rejects unless `answer` is the responder's message 2. */
  finish(answer: Bytes): Promise<Established>;
}

const KEY = 32;

export async function generateKeyPair(extractable = false): Promise<KeyPair> {
  const pair = (await crypto.subtle.generateKey("X25519", extractable, [
    "deriveBits",
  ])) as CryptoKeyPair;
  const publicKey = new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey));
  return { privateKey: pair.privateKey, publicKey };
}

export async function initiate(keys: Initiator, payload: Bytes): Promise<Initiated> {
  const { local, remote, ephemeral, psk } = keys;
  const state = new Transcript(`Noise_IK${psk ? "psk1" : ""}_25519_AESGCM_SHA256`);
  const mixEphemeral = async (key: Bytes): Promise<void> => {
    await state.mixHash(key);
    if (psk) await state.mixKey(key);
  };

  await state.mixHash(keys.prologue);
  await state.mixHash(remote);
  await mixEphemeral(ephemeral.publicKey);
  await state.mixKey(await agree(ephemeral, remote));
  const identity = await state.encrypt(local.publicKey);
  await state.mixKey(await agree(local, remote));
  if (psk) await state.mixKeyAndHash(psk);

  return {
    message: concat([ephemeral.publicKey, identity, await state.encrypt(payload)]),
    async finish(answer) {
      const theirs = answer.slice(0, KEY);
      await mixEphemeral(theirs);
      await state.mixKey(await agree(ephemeral, theirs));
      await state.mixKey(await agree(local, theirs));
      return { payload: await state.decrypt(answer.slice(KEY)), ...(await state.split()) };
    },
  };
}

/** One direction's key. Nonces are taken in the order of the calls. */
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

/** What the Noise specification calls the symmetric state. */
class Transcript {
  #hash = new Uint8Array(KEY);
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
    const output = new Uint8Array(await crypto.subtle.deriveBits(hkdf, key, 3 * KEY * 8));
    return [output.slice(0, KEY), output.slice(KEY, 2 * KEY), output.slice(2 * KEY)];
  }
}

async function agree(ours: KeyPair, theirs: Bytes): Promise<Bytes> {
  const key = await crypto.subtle.importKey("raw", theirs, "X25519", true, []);
  const x25519 = { name: "X25519", public: key };
  return new Uint8Array(await crypto.subtle.deriveBits(x25519, ours.privateKey, KEY * 8));
}
