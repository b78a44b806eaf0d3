/** Byte strings and their text forms. */

/** Bytes in an ordinary buffer. WebCrypto and sockets don't accept shared ones. */
export type Bytes = Uint8Array<ArrayBuffer>;

/** No bytes. */
export const EMPTY: Bytes = new Uint8Array();

/** Copies the parts into one array, in order. */
export function concat(parts: readonly ArrayLike<number>[]): Bytes {
  const joined = new Uint8Array(parts.reduce((total, part) => total + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

/** Encodes text as UTF-8. */
export const utf8 = (text: string): Bytes => new TextEncoder().encode(text);

/** Parses UTF-8 JSON, and throws if it isn't JSON. */
export const parseJson = (bytes: Bytes): unknown => JSON.parse(new TextDecoder().decode(bytes));

/** Two lower-case digits for each byte. */
export const toHex = (bytes: Bytes): string =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** The inverse of `toHex`. It doesn't check its input. */
export const fromHex = (hex: string): Bytes =>
  Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));

/** One byte for each character, as `atob` and xterm.js's binary events give them. */
export const fromLatin1 = (text: string): Bytes =>
  Uint8Array.from(text, (character) => character.charCodeAt(0));

/** Decodes standard or URL-safe base64, and throws on anything else. */
export const fromBase64 = (text: string): Bytes =>
  fromLatin1(atob(text.replaceAll("-", "+").replaceAll("_", "/")));

/** Standard base64, with padding. */
export const toBase64 = (bytes: Bytes): string =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** URL-safe base64, without padding. */
export const toBase64Url = (bytes: Bytes): string =>
  toBase64(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

/** The SHA-256 hash. */
export const sha256 = async (bytes: Bytes): Promise<Bytes> =>
  new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
