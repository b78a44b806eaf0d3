/** The list of encodings in which a text can be read. */

import type { JSX } from "preact";
import { Icon } from "../../../ui/Icon";
import { Sheet } from "../../../ui/Sheet";
import { encodingName } from "./encoding-name";

/** By the labels that `TextDecoder` and the daemon both take. */
const ENCODINGS: Record<string, string> = {
  "utf-8": "Unicode",
  "utf-16le": "Unicode, as Windows writes it",
  "utf-16be": "Unicode",
  "windows-1252": "Western",
  "iso-8859-15": "Western",
  macintosh: "Western",
  "windows-1250": "Central European",
  "iso-8859-2": "Central European",
  "windows-1257": "Baltic",
  "iso-8859-4": "Baltic",
  "iso-8859-13": "Baltic",
  "windows-1251": "Cyrillic",
  "koi8-r": "Cyrillic",
  "koi8-u": "Cyrillic",
  ibm866: "Cyrillic",
  "iso-8859-5": "Cyrillic",
  "windows-1253": "Greek",
  "iso-8859-7": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "iso-8859-8": "Hebrew",
  "windows-1256": "Arabic",
  "iso-8859-6": "Arabic",
  "windows-874": "Thai",
  "windows-1258": "Vietnamese",
  shift_jis: "Japanese",
  "euc-jp": "Japanese",
  gbk: "Simplified Chinese",
  big5: "Traditional Chinese",
  "euc-kr": "Korean",
};

interface Props {
  current: string;
  onChoose: (charset: string) => void;
  onClose: () => void;
}

/** Closes when an encoding is chosen. */
export function EncodingSheet({ current, onChoose, onClose }: Props): JSX.Element {
  return (
    <Sheet title="Encoding" onClose={onClose}>
      <div class="menu">
        {Object.entries(ENCODINGS).map(([charset, script]) => (
          <button
            key={charset}
            class="row"
            aria-current={charset === current}
            onClick={() => {
              onClose();
              onChoose(charset);
            }}
          >
            {encodingName(charset)} <span class="grow small muted">{script}</span>
            {charset === current && <Icon name="check" />}
          </button>
        ))}
      </div>
    </Sheet>
  );
}
