/** Runs KaTeX apart from the page, which can end it: a few macros can expand almost without end. */

import katex from "katex";

/** One formula. */
export interface Request {
  tex: string;
  displayMode: boolean;
}

/** The answer to a request. The first message is empty, and says that the worker has loaded. */
export interface Answer {
  html?: string;
  failure?: string;
}

const MAX_HTML = 500_000;
/** In ems. It bounds a `\rule` or an `\hspace`. */
const MAX_SIZE = 30;

/** What one formula defines, the later ones can use. */
const macros = {};

function answer({ tex, displayMode }: Request): Answer {
  try {
    // Without `trust`, KaTeX makes no link, image or attribute of the author's.
    const options = { displayMode, macros, globalGroup: true, trust: false, strict: false };
    const html = katex.renderToString(tex, { ...options, maxSize: MAX_SIZE });
    return html.length > MAX_HTML ? { failure: "It is too large." } : { html };
  } catch (error) {
    const isSyntax = error instanceof katex.ParseError;
    return { failure: isSyntax ? error.rawMessage.slice(0, 200) : "It is nested too deeply." };
  }
}

addEventListener("message", ({ data }: MessageEvent<Request>) => postMessage(answer(data)));
postMessage({});
