/** The pairing link, as people scan or paste it. */

import { type Bytes, fromBase64, toHex } from "./bytes";

/** The version of links, pairing and the channel's handshake. */
export const HANDSHAKE_VERSION = 1;

/** What a link holds: the relay, the machine, the daemon's public key, and a secret for one use. */
export interface PairingLink {
  origin: string;
  machineId: string;
  daemonKey: Bytes;
  secret: Bytes;
}

/** Parses a link, or throws an error whose message tells a person what is wrong with it. */
export function parseLink(text: string): PairingLink {
  // Copying can add line breaks, spaces or a byte order mark, which an address bar then escapes.
  const link = text.replace(/\s|%20|%C2%A0|%EF%BB%BF/gi, "").replace(/^["'<]+|["'>]+$/g, "");
  const url = URL.canParse(link) ? new URL(link) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || !/^\/pair\/?$/i.test(url.pathname)) {
    throw new Error("That is not a pairing link. Run “transom pair” on your computer to get one.");
  }
  const [, version, body = ""] = /^#(\d+)\.(.*)$/.exec(url.hash) ?? [];
  if (version && Number(version) > HANDSHAKE_VERSION) {
    throw new Error("This link is from a newer Transom. Upgrade the relay, then reload this page.");
  }
  if (Number(version) !== HANDSHAKE_VERSION || !/^[\w-]{107}=?$/.test(body)) {
    throw new Error("The pairing link is cut short or damaged. Copy all of it, or scan the code.");
  }
  const bytes = fromBase64(body);
  return {
    origin: url.origin,
    machineId: toHex(bytes.slice(0, 16)),
    daemonKey: bytes.slice(16, 48),
    secret: bytes.slice(48),
  };
}
