/** The pairing link, as people scan or paste it. spec/pairing.md describes both its versions. */

import { type Bytes, concat, fromBase64, fromHex, sha256, toBase64Url, toHex, utf8 } from "./bytes";
import { LINK_MACHINES } from "./generated/limits";
import { isRelayOrigin } from "./relay-origin";

const NEWEST_VERSION = 2;
const PART_BYTES = 80;
const CHECKSUM_BYTES = 4;
const MAX_ORIGIN_BYTES = 255;
/** Far more than the longest link, even with a line break after each few characters. */
const MAX_TEXT = 65_536;
const RELAYS_PAIRING_PAGE = /^\/pair\/?$/i;

const NOT_A_LINK = "That is not a pairing link. Run “transom pair” on your computer to get one.";
const DAMAGED = "The pairing link is cut short or damaged. Copy all of it, or scan the code.";
const BAD_RELAY =
  "The pairing link names a relay that is not a plain https address, so it was not used. Run “transom pair” on your computer for a new one.";

/** What a link holds for one machine: its relay, its daemon's key, and a secret for one use. */
export interface LinkPart {
  origin: string;
  machineId: string;
  daemonKey: Bytes;
  secret: Bytes;
}

/** The link has a version that this app doesn't know yet. */
export class NewerLink extends Error {
  constructor() {
    super("This link is from a newer Transom.");
  }
}

/** Gives a link's parts, or rejects with an error whose message tells a person what is wrong. */
export async function parseLink(text: string): Promise<LinkPart[]> {
  if (text.length > MAX_TEXT) throw new Error(NOT_A_LINK);
  const link = withoutWrapping(text);
  const url = URL.canParse(link) ? new URL(link) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(NOT_A_LINK);
  const [, digits, body = ""] = /^#(\d+)\.(.*)$/.exec(url.hash) ?? [];
  const version = Number(digits);
  if (version > NEWEST_VERSION) throw new NewerLink();
  if (version === 2) return readVersion2(decode(body));
  if (!RELAYS_PAIRING_PAGE.test(url.pathname)) throw new Error(NOT_A_LINK);
  const bytes = decode(body);
  if (version !== 1 || bytes.length !== PART_BYTES) throw new Error(DAMAGED);
  if (url.username || url.password || !isRelayOrigin(url.origin)) throw new Error(BAD_RELAY);
  return [readPart(url.origin, bytes)];
}

/** The link that leads to the app at `address`. It has version 1 if that can say the same. */
export async function formatLink(address: string, parts: LinkPart[]): Promise<string> {
  const [only] = parts;
  if (!only || parts.length > LINK_MACHINES) throw new RangeError("no machine, or too many");
  if (parts.length === 1 && address === `${only.origin}/pair`) {
    return `${address}#1.${toBase64Url(partBytes(only))}`;
  }
  const body = concat(
    parts.flatMap((part, index) => {
      const origin = utf8(part.origin === parts[index - 1]?.origin ? "" : part.origin);
      if (origin.length > MAX_ORIGIN_BYTES) throw new RangeError("a relay's address is too long");
      return [[origin.length], origin, partBytes(part)];
    }),
  );
  return `${address}#2.${toBase64Url(concat([body, await checksum(body)]))}`;
}

/** Whether a link, or the part of it ahead of `#`, leads to an app that a relay serves. */
export const leadsToRelaysApp = (link: string): boolean =>
  RELAYS_PAIRING_PAGE.test(new URL(withoutWrapping(link)).pathname);

/** Copying can add line breaks, spaces or a byte order mark, which an address bar then escapes. */
export function withoutWrapping(text: string): string {
  return text.replace(/\s|%20|%C2%A0|%EF%BB%BF/gi, "").replace(/^["'<]{1,8}|["'>]{1,8}$/g, "");
}

async function readVersion2(bytes: Bytes): Promise<LinkPart[]> {
  const body = bytes.slice(0, -CHECKSUM_BYTES);
  const intact = toHex(await checksum(body)) === toHex(bytes.slice(-CHECKSUM_BYTES));
  if (!intact || body.length === 0) throw new Error(DAMAGED);
  const parts: LinkPart[] = [];
  for (let offset = 0; offset < body.length;) {
    const start = offset + 1 + (body[offset] ?? 0);
    const named = String.fromCharCode(...body.slice(offset + 1, start));
    const origin = named || parts.at(-1)?.origin;
    offset = start + PART_BYTES;
    if (!origin || offset > body.length) throw new Error(DAMAGED);
    if (!isRelayOrigin(origin)) throw new Error(BAD_RELAY);
    const part = readPart(origin, body.slice(start, offset));
    if (parts.some(({ machineId }) => machineId === part.machineId)) {
      throw new Error("The pairing link names one machine twice. Make a new one.");
    }
    if (parts.push(part) > LINK_MACHINES) {
      throw new Error(`The pairing link names more than ${LINK_MACHINES} machines.`);
    }
  }
  return parts;
}

function decode(base64: string): Bytes {
  const digits = base64.replace(/={1,2}$/, "");
  if (!/^[\w-]*$/.test(digits) || digits.length % 4 === 1) throw new Error(DAMAGED);
  return fromBase64(digits);
}

function readPart(origin: string, bytes: Bytes): LinkPart {
  const machineId = toHex(bytes.slice(0, 16));
  return { origin, machineId, daemonKey: bytes.slice(16, 48), secret: bytes.slice(48) };
}

function partBytes({ machineId, daemonKey, secret }: LinkPart): Bytes {
  return concat([fromHex(machineId), daemonKey, secret]);
}

async function checksum(body: Bytes): Promise<Bytes> {
  return (await sha256(body)).slice(0, CHECKSUM_BYTES);
}
