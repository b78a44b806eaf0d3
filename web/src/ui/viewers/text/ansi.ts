/** Takes the escape sequences out of a log, and keeps their colours. */

import Anser from "anser";

/** The style of the characters `from..to`. */
export interface ColourSpan {
  from: number;
  to: number;
  /** CSS declarations, built from numbers and fixed names only. */
  style: string;
}

const NOT_COLOUR =
  /\x1b(?:\[[0-?]*[ -/]*[@-ln-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-Z\\^-~])/g;
/** A code that changes nothing. Anser applies the earlier colours only to text after a code. */
const CARRY_OVER = "\x1b[10m";
const NAMED = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const DECORATIONS: Partial<Record<Anser.DecorationName, string>> = {
  bold: "font-weight:700",
  dim: "opacity:.75",
  italic: "font-style:italic",
  underline: "text-decoration:underline",
  strikethrough: "text-decoration:line-through",
};

/** Parses consecutive chunks of text. A colour lasts from one into the next. */
export class AnsiParser {
  #parser?: Anser;

  /** The next chunk without its escape sequences, and the colours of that text. */
  read(raw: string): { text: string; colours: ColourSpan[] } {
    const colours: ColourSpan[] = [];
    if (!this.#parser && !raw.includes("\x1b")) return { text: raw, colours };
    this.#parser ??= new Anser();
    let text = "";
    const options = { use_classes: true, remove_empty: true };
    for (const run of this.#parser.ansiToJson(CARRY_OVER + raw.replace(NOT_COLOUR, ""), options)) {
      const style = styleOf(run);
      const from = text.length;
      text += run.content;
      if (style) colours.push({ from, to: text.length, style });
    }
    return { text, colours };
  }
}

/** Colours were chosen for some other background, so they are blended to suit this one. */
function styleOf(run: Anser.AnserJsonEntry): string {
  const [front, back] = [colourOf(run.fg, run.fg_truecolor), colourOf(run.bg, run.bg_truecolor)];
  return [
    front && `color:${front}`,
    back && `background:color-mix(in srgb,${back} 22%,transparent)`,
    ...run.decorations.map((name) => DECORATIONS[name]),
  ]
    .filter(Boolean)
    .join(";");
}

function colourOf(name: string | null, trueColour: string | null): string | undefined {
  if (!name) return undefined;
  const index = Number(/palette-(\d+)/.exec(name)?.[1]);
  const named = index < 16 ? NAMED[index % 8] : NAMED.find((colour) => name.endsWith(colour));
  if (named === "black" || named === "white")
    return `var(--${named === "black" ? "muted" : "text"})`;
  if (named) return `var(--${named})`;
  const rgb = Number.isNaN(index) ? (trueColour?.match(/\d+/g) ?? []) : paletteColour(index);
  return `color-mix(in oklab,rgb(${rgb.join()}) 55%,var(--text))`;
}

/** Past the 16 named colours come a cube of six levels a side, and then greys. */
function paletteColour(index: number): number[] {
  if (index >= 232) return Array<number>(3).fill(8 + (index - 232) * 10);
  const levels = [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6);
  return levels.map((level) => level && 55 + level * 40);
}
