/**
 * Draws a Mermaid diagram as an image. Mermaid must put a diagram on a page to measure it, so it
 * runs in a hidden frame whose own content security policy lets nothing be fetched. The diagram's
 * styles stay in that frame, and the app shows only the image, which can run and fetch nothing.
 */

import mermaidUrl from "@mermaid-js/tiny/dist/mermaid.tiny.js?url";
import { svgUrl } from "../image/svg";
import { MAX_EDGES, checkLimits } from "./limits";

interface Mermaid {
  initialize(config: object): void;
  render(id: string, source: string): Promise<{ svg: string }>;
}

const CONFIG = {
  startOnLoad: false,
  securityLevel: "strict",
  suppressErrorRendering: true,
  maxEdges: MAX_EDGES,
  fontFamily: "system-ui, sans-serif",
  gantt: { useWidth: 800 },
};
/** The settings that a diagram's own front matter or directives may not change. */
const LOCKED = `secure securityLevel startOnLoad suppressErrorRendering maxEdges maxTextSize
  htmlLabels dompurifyConfig theme themeCSS themeVariables fontFamily altFontFamily`.split(/\s+/);

const FORMATTING = /^(?:[bipsu]|big|center|code|div|em|font|li|[ou]l|small|span|strong|su[bp])$/;

let loading: Promise<Mermaid> | undefined;
/** Mermaid's settings are global, so it draws one diagram at a time. */
let queue: Promise<unknown> = Promise.resolve();

/** Resolves to the image's URL. Rejects with a sentence for the user. */
export async function drawDiagram(
  source: string,
  dark: boolean,
  abort: AbortSignal,
): Promise<string> {
  checkLimits(source);
  const drawing = queue.then(async () => {
    const mermaid = await (loading ??= loadMermaid());
    // A pause lets the page answer the user between two diagrams.
    await new Promise((resolve) => setTimeout(resolve));
    abort.throwIfAborted();
    // An author's own colours are nearly always pale, and the dark theme's text is lost on them.
    const onWhite = dark && /\bfill\s*:|\brgba?\(/.test(source);
    mermaid.initialize({ ...CONFIG, secure: LOCKED, theme: dark && !onWhite ? "dark" : "default" });
    return toImage(
      (await mermaid.render("diagram", keepBrackets(source)).catch(explain)).svg,
      onWhite,
    );
  });
  queue = drawing.catch(() => {});
  return drawing;
}

async function loadMermaid(): Promise<Mermaid> {
  const script = new URL(mermaidUrl, location.href).href;
  const policy = `default-src 'none'; script-src ${script}; style-src 'unsafe-inline'`;
  const frame = Object.assign(document.createElement("iframe"), {
    srcdoc: `<meta http-equiv="Content-Security-Policy" content="${policy}">
      <script src="${script}"></script><body style="width: 800px">`,
  });
  // Text that isn't laid out can't be measured, which rules out `display: none`.
  frame.style.cssText = "position: fixed; inset: 0; width: 1px; height: 1px; visibility: hidden";
  await new Promise((resolve) => {
    frame.onload = resolve;
    document.body.append(frame);
  });
  const mermaid = (frame.contentWindow as { mermaid?: Mermaid } | null)?.mermaid;
  if (mermaid) return mermaid;
  frame.remove();
  loading = undefined;
  throw new Error("A part of the app didn't load.");
}

/** A label is HTML, in which `Vec<String>` would lose its type. `#lt;` is Mermaid's `&lt;`. */
function keepBrackets(source: string): string {
  return source.replace(/(?<!<)<(?=\/?([a-z]\w*))/gi, (bracket, name: string) => {
    const isTag = /^[bh]r$/i.test(name) || (FORMATTING.test(name) && source.includes(`</${name}>`));
    return isTag ? bracket : "#lt;";
  });
}

/** What the frame throws is no instance of this page's `Error`. */
function explain({ name, message = "" }: Partial<Error>): never {
  if (name === "UnknownDiagramError") throw new Error("Its kind is unknown or not supported.");
  if (message.startsWith("Edge limit")) throw new Error(`It has more than ${MAX_EDGES} edges.`);
  throw new Error(message.split("\n", 1)[0]?.replace(/:$/, ".").slice(0, 200));
}

/** Mermaid writes HTML that fills its parent. An image must be XML, and have a size. */
function toImage(html: string, onWhite: boolean): string {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  const svg = template.content.querySelector("svg");
  const [, , width, height] = svg?.getAttribute("viewBox")?.split(/[\s,]+/) ?? [];
  if (!svg || !width || !height) throw new Error("It is empty.");
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  svg.setAttribute("style", onWhite ? "background: #fff" : "");
  return svgUrl(new XMLSerializer().serializeToString(svg));
}
