/** Draws what a notebook's cell put out. What can't be shown is named. */

import { formatCount } from "../../../model/paths/names";
import { svgUrl } from "../image/svg";
import { codeBlock } from "../markdown/html";
import { markdownToHtml } from "../markdown/parse";
import { htmlWithText } from "../markdown/raw-html";
import { sanitise } from "../markdown/sanitise";
import { AnsiParser } from "../text/ansi";
import { type Fields, fieldsOf, textOf } from "./format";

/** Of a longer text, the start and the end are shown. */
const MAX_TEXT = 100_000;
const MAX_HTML = 500_000;
const PICTURES = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"];
/** HTML with these is a program or a player, of which little would be left. */
const ACTIVE_HTML = /<(?:script|iframe|video|audio|canvas|object|embed|svg)\b/i;

/** An element with a class and children. */
export function element(
  tag: string,
  className: string,
  ...children: (Node | string)[]
): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** A remark of the app's, as opposed to the notebook's own text. */
export const note = (text: string): HTMLElement => element("p", "notebook-note", text);

/** Marks the place where some of the notebook's text is left out, for the search to say so. */
export function shortened(place: HTMLElement): HTMLElement {
  place.dataset.shortened = "";
  return place;
}

/** The `data:` URL of the picture among the forms of an output or an attachment, if there is one. */
export function pictureUrl(forms: Fields): string | undefined {
  const type = PICTURES.find((type) => type in forms);
  const data = textOf(forms[type ?? ""]);
  if (type === "image/svg+xml" && data.includes("<")) return svgUrl(data);
  return type && `data:${type};base64,${data.replace(/\s/g, "")}`;
}

/** The elements of a cell's outputs. */
export function drawOutputs(outputs: Fields[]): Node[] {
  return joinStreams(outputs).flatMap((output) => {
    const { output_type: type, name, text, traceback, ename, evalue } = output;
    if (type === "stream") return terminalText(textOf(text), name === "stderr" ? "stderr" : "");
    if (type === "error") {
      const lines = Array.isArray(traceback) ? traceback.map(textOf) : [];
      return terminalText(lines.join("\n") || `${textOf(ename)}: ${textOf(evalue)}`, "failure");
    }
    if ("data" in output) return drawResult(fieldsOf(output.data));
    return note(`An output of type “${textOf(type)}” can't be shown.`);
  });
}

/** A stream is stored in the pieces in which it arrived, which needn't end with a line. */
function joinStreams(outputs: Fields[]): Fields[] {
  const joined: Fields[] = [];
  for (const output of outputs) {
    const last = joined.at(-1);
    const continues = output.output_type === "stream" && last?.output_type === "stream";
    if (continues && last.name === output.name) last.text = textOf(last.text) + textOf(output.text);
    else joined.push({ ...output });
  }
  return joined;
}

/** A result comes in several forms, by MIME type. The richest that can be shown is. */
function drawResult(forms: Fields): Node[] {
  const plain = textOf(forms["text/plain"]);
  const url = pictureUrl(forms);
  if (url) return [picture(url, plain)];
  const html = textOf(forms["text/html"]);
  const prose = textOf(forms["text/markdown"]);
  const tex = textOf(forms["text/latex"]).trim();
  // Colab adds scripts to its tables, which read well without them.
  const isPassive = !ACTIVE_HTML.test(html) || /<table[^>]*dataframe/.test(html);
  if (html && isPassive && html.length <= MAX_HTML) return [drawHtml(html)];
  if (prose) return [sanitise(markdownToHtml(prose))];
  if (tex) return [sanitise(texToHtml(tex))];
  const others = Object.keys(forms).filter((type) => type !== "text/plain");
  return [
    ...(plain ? [terminalText(plain, "")] : []),
    ...(others.length > 0 ? [note(`This output can't be shown: ${others.join(", ")}.`)] : []),
  ];
}

function drawHtml(html: string): Node {
  const passive = html.replace(
    /<(style|script|svg|button)\b[^]*?(?:<\/\1>|$)|<!--[^]*?(?:-->|$)/gi,
    "",
  );
  return element("div", "notebook-html", sanitise(htmlWithText(passive)));
}

/** One formula between dollars, as SymPy writes it, or prose with formulas in it. */
function texToHtml(tex: string): string {
  const formula = /^(\$\$?)([^$]+)\1$/.exec(tex)?.[2] ?? /^\\\[([^]+)\\\]$/.exec(tex)?.[1];
  return formula || !tex.includes("$") ? codeBlock(formula ?? tex, "math") : markdownToHtml(tex);
}

function picture(url: string, description: string): HTMLElement {
  const image = Object.assign(new Image(), {
    src: url,
    alt: description.slice(0, 200) || "Output",
  });
  image.onerror = () => image.replaceWith(note("This picture is damaged."));
  return element("p", "", image);
}

/** Text as a terminal leaves it: in colour, and with only the last state of a progress bar. */
function terminalText(raw: string, className: string): HTMLElement {
  const lines = raw.split("\n").map(lastState);
  const whole = lines.join("\n").replace(/\n$/, "");
  const left = `\n[${formatCount(whole.length - MAX_TEXT, "character")} left out. The source has all.]\n`;
  const { text, colours } = new AnsiParser().read(
    whole.length > MAX_TEXT
      ? whole.slice(0, MAX_TEXT / 2) + left + whole.slice(-MAX_TEXT / 2)
      : whole,
  );
  const block = Object.assign(element("pre", `notebook-text ${className}`), { tabIndex: 0 });
  let done = 0;
  for (const { from, to, style } of colours) {
    const coloured = element("span", "", text.slice(from, to));
    coloured.style.cssText = style;
    block.append(text.slice(done, from), coloured);
    done = to;
  }
  block.append(text.slice(done));
  return whole.length > MAX_TEXT ? shortened(block) : block;
}

/** An escape sequence alone, as in `done\r\x1b[0m`, overwrites nothing. */
function lastState(line: string): string {
  const states = line.split("\r");
  if (states.length === 1) return line;
  const parser = new AnsiParser();
  const last = states.findLastIndex((state) => parser.read(state).text !== "");
  return states.slice(Math.max(0, last)).join("");
}
