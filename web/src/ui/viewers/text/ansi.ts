/** Takes the escape sequences out of a log, and keeps their colours. */

import Anser from "anser";

/** The style of the characters `from..to`. */
export interface ColourSpan {
  from: number;
  to: number;
  /** CSS declarations, built from numbers and fixed names only. */
  style: string;
}

/** A whole escape sequence. For one that sets colours, its parameters are captured. */
const SEQUENCE =
  /\x1b(?:\[([\d;:]*)m|\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-Z\\^-~])/g;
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
  readonly #parser = new Anser();
  #style = "";

  /**
   * The next chunk without its escape sequences, and the colours of that text. Anser gets only the
   * sequences: given text too, it drops some of that after a sequence that it doesn't know.
   */
  read(raw: string): { text: string; colours: ColourSpan[] } {
    const colours: ColourSpan[] = [];
    let [text, at] = ["", 0];
    const keepUpTo = (end: number): void => {
      const from = text.length;
      text += raw.slice(at, end);
      if (this.#style && end > at) colours.push({ from, to: text.length, style: this.#style });
    };
    for (const { 0: sequence, 1: parameters, index } of raw.matchAll(SEQUENCE)) {
      keepUpTo(index);
      at = index + sequence.length;
      if (parameters !== undefined) this.#setStyle(parameters);
    }
    keepUpTo(raw.length);
    return { text, colours };
  }

  #setStyle(parameters: string): void {
    // Anser doesn't know parameters that have parts, such as the curly underline's `4:3`.
    const known = parameters.split(";").filter((parameter) => !parameter.includes(":"));
    if (known.length === 0) return;
    const run = this.#parser.ansiToJson(`\x1b[${known.join(";")}m.`, { use_classes: true }).at(-1);
    this.#style = run ? styleOf(run) : "";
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
