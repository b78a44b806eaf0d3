/** Draws the formulas of a document. One that can't be drawn keeps its source, with the reason. */

import { withTimeout } from "../../../platform/timeout";
import { messageOf } from "../../../protocol/errors";
import type { Answer, Request } from "./worker";
import "katex/dist/katex.min.css";

const MAX_FORMULAS = 2000;
const MAX_CHARS = 10_000;
const MAX_SECONDS = 3;
/** Formulas are put on the page this many at a time, since each change lays it out again. */
const BATCH = 100;

/** Each of `sources` is a `code` element that holds TeX. */
export async function typeset(sources: HTMLElement[], abort: AbortSignal): Promise<void> {
  let worker: KatexWorker | undefined;
  abort.addEventListener("abort", () => worker?.end());
  const render = async (source: HTMLElement): Promise<Answer> => {
    const tex = source.textContent;
    if (tex.length > MAX_CHARS) return { failure: `It has more than ${MAX_CHARS} characters.` };
    try {
      return await (worker ??= new KatexWorker()).render({ tex, displayMode: isDisplayed(source) });
    } catch (error) {
      worker?.end();
      worker = undefined;
      return { failure: messageOf(error) };
    }
  };
  for (let from = 0; from < Math.min(sources.length, MAX_FORMULAS); from += BATCH) {
    const answers = new Map<HTMLElement, Answer>();
    for (const source of sources.slice(from, from + BATCH)) {
      if (abort.aborted) return;
      answers.set(source, await render(source));
    }
    const drawn = [...answers].map(([source, answer]) => show(source, answer));
    // An inline formula wraps only between its terms, and one term may be wider than a phone.
    const wide = drawn.filter((it) => it.offsetWidth > (it.closest("article")?.clientWidth ?? 0));
    for (const formula of wide) formula.classList.add("wide");
  }
  worker?.end();
  const firstLeft = sources[MAX_FORMULAS];
  if (firstLeft) show(firstLeft, { failure: `Only the first ${MAX_FORMULAS} formulas are drawn.` });
}

class KatexWorker {
  readonly #worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  readonly #loaded = this.#next();

  async render(request: Request): Promise<Answer> {
    await this.#loaded;
    this.#worker.postMessage(request);
    const tooSlow = (): Error => new Error(`It takes more than ${MAX_SECONDS} seconds.`);
    return withTimeout(MAX_SECONDS * 1000, this.#next(), tooSlow);
  }

  end(): void {
    this.#worker.terminate();
  }

  #next(): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.#worker.onmessage = ({ data }: MessageEvent<Answer>) => resolve(data);
      this.#worker.onerror = () => reject(new Error("A part of the app didn't load."));
    });
  }
}

const isDisplayed = (source: HTMLElement): boolean =>
  source.matches('pre > *, [data-language="displaymath"]');

function show(source: HTMLElement, { html, failure }: Answer): HTMLElement {
  const written = source.closest("pre") ?? source;
  const drawn = document.createElement(html || written === source ? "span" : "p");
  drawn.dataset.drawn = "";
  if (html) {
    drawn.className = isDisplayed(source) ? "formula displayed" : "formula";
    drawn.innerHTML = html;
    written.classList.add("typeset");
  } else {
    drawn.className = "not-drawn";
    drawn.textContent = `This formula can't be drawn: ${failure} `;
  }
  written.before(drawn);
  return drawn;
}
