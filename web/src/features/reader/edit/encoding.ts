/** Turns a file's bytes into text and back, so that what was not edited stays the same bytes. */

import { type Bytes, utf8 } from "../../../protocol/bytes";

/** How text is written as bytes. `charset` is a name that `TextDecoder` gives. */
export interface Encoding {
  charset: string;
  /** The file begins with a byte order mark, which is not a part of its text. */
  bom: boolean;
}

/** A file's content. Its text has each line's own ending. */
export interface Content extends Encoding {
  text: string;
}

/** The text has a character that the encoding lacks. */
export class Unencodable extends Error {
  constructor(
    readonly character: string,
    /** Where it is in the text. */
    readonly index: number,
  ) {
    super("The text has a character that its encoding lacks.");
  }
}

const BOM = "\ufeff";
const TWO_BYTE_CHARSETS = ["shift_jis", "euc-jp", "gbk", "gb18030", "big5", "euc-kr"];
const tables = new Map<string, Map<string, number>>();

/** `isExact` says whether `encode` gives the same bytes again. If not, the text is only to look at. */
export function decode(bytes: Bytes, label: string): { content: Content; isExact: boolean } {
  const decoder = new TextDecoder(label, { ignoreBOM: true });
  const whole = decoder.decode(bytes);
  const bom = whole.startsWith(BOM);
  const content = { charset: decoder.encoding, bom, text: whole.slice(Number(bom)) };
  try {
    return { content, isExact: areEqual(encode(content), bytes) };
  } catch (error) {
    if (error instanceof Unencodable) return { content, isExact: false };
    throw error;
  }
}

/** Throws `Unencodable` rather than write anything in a character's place. */
export function encode({ charset, bom, text }: Content): Bytes {
  const halfOfPair = /\p{Surrogate}/u.exec(text);
  if (halfOfPair) throw new Unencodable(halfOfPair[0], halfOfPair.index);
  const whole = bom ? BOM + text : text;
  if (charset === "utf-8") return utf8(whole);
  const bytes = new Uint8Array(2 * whole.length);
  if (charset.startsWith("utf-16")) {
    const [view, isLittle] = [new DataView(bytes.buffer), charset === "utf-16le"];
    for (let at = 0; at < whole.length; at++)
      view.setUint16(2 * at, whole.charCodeAt(at), isLittle);
    return bytes;
  }
  const table = tableOf(charset);
  let [index, size] = [-Number(bom), 0];
  for (const character of whole) {
    const code = table.get(character);
    if (code === undefined) throw new Unencodable(character, index);
    if (code > 0xff) bytes[size++] = code >> 8;
    bytes[size++] = code & 0xff;
    index += character.length;
  }
  return bytes.slice(0, size);
}

/** Whether two byte strings are the same. */
export const areEqual = (one: Bytes, other: Bytes): boolean =>
  one.length === other.length && one.every((byte, at) => byte === other[at]);

/** Browsers encode only UTF-8, so this asks the decoder what each one or two bytes mean. */
function tableOf(charset: string): Map<string, number> {
  const known = tables.get(charset);
  if (known) return known;
  const table = new Map<string, number>();
  const decoder = new TextDecoder(charset);
  const learn = (code: number): boolean => {
    const character = decoder.decode(Uint8Array.from(code > 0xff ? [code >> 8, code] : [code]));
    const isOne = [...character].length === 1 && character !== "\ufffd";
    if (isOne && !table.has(character)) table.set(character, code);
    return isOne;
  };
  const leads = [...Array(0x100).keys()].filter((byte) => !learn(byte));
  for (const lead of TWO_BYTE_CHARSETS.includes(charset) ? leads : []) {
    // These two rows repeat later ones, which are those that Windows writes.
    if (charset === "shift_jis" && (lead === 0xed || lead === 0xee)) continue;
    for (let trail = 0x40; trail < 0xff; trail++) learn((lead << 8) | trail);
  }
  tables.set(charset, table);
  return table;
}
