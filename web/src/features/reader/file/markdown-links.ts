/** Brings a rendered document's local images and links to life, over the channel. */

import type { Reader } from "..";
import { type Position, fragmentPosition, toPosition } from "../../../model/paths/position";
import { EXTENSION } from "../../../model/paths/spans";
import { decodePercents, parseFileUrl } from "../../../model/paths/variants";
import { WireError } from "../../../protocol/errors";
import { PATHS_PER_REQUEST, locate } from "../../../client/files/requests";
import { extensionOf, joinPath } from "../../../model/paths/names";
import { readsOf } from "../../../client/files/reads";
import { readWhole, textOf } from "../../../client/files/blobs";
import { type Page, pageOf } from "../page-stack";
import { svgUrl } from "../../../ui/viewers/image/ImageViewer";
import { replaceImage } from "../../../ui/viewers/markdown/render";

const MAX_MENTIONS = 4 * PATHS_PER_REQUEST;

export class LocalLinks {
  /** Images load one at a time, which leaves the channel's other read to the user. */
  #images = Promise.resolve();

  constructor(
    private readonly reader: Reader,
    private readonly directory: string,
    private readonly abort: AbortSignal,
  ) {}

  async open(target: string): Promise<void> {
    this.reader.open(await this.#pageFor(target));
  }

  load(image: HTMLImageElement): void {
    this.#images = this.#images
      .then(() => this.#fetch(image))
      .catch((error: unknown) => {
        const large = error instanceof WireError && error.code === "too_large";
        const link = Object.assign(document.createElement("a"), { href: "#" });
        link.dataset.path = image.dataset.path;
        image.replaceWith(link);
        link.append(image);
        replaceImage(image, large ? "large, tap to open" : "could not be loaded");
      });
  }

  /** Plans and reports name files in backticks. Those that exist become links. */
  async linkMentions(article: HTMLElement): Promise<void> {
    const mentions = [...article.querySelectorAll<HTMLElement>(":not(pre, a) > code")]
      .map((code) => ({ code, ...parseTarget(code.textContent) }))
      .filter(({ path }) => !/\s/.test(path) && EXTENSION.test(path))
      .slice(0, MAX_MENTIONS);
    const asked = mentions.flatMap(({ path }) => this.#readings(path));
    const { matches } = await locate(this.reader.source, asked, false, this.abort);
    for (const { code, path } of mentions) {
      if (!this.#readings(path).some((reading) => matches.get(reading)?.length)) continue;
      const link = Object.assign(document.createElement("a"), { href: "#" });
      link.dataset.path = code.textContent;
      code.replaceWith(link);
      link.append(code);
    }
  }

  /** Beside the document, or else from the top of the project, as code hosts read a leading slash. */
  #readings(path: string): [string, string] {
    const first = /^(?:\/|~\/)/.test(path) ? path : joinPath(this.directory, path);
    return [first, path.replace(/^\//, "")];
  }

  async #pageFor(target: string): Promise<Page & { path: string }> {
    const { path, position } = parseTarget(target);
    const readings = this.#readings(path);
    const { matches } = await locate(this.reader.source, readings, false, this.abort);
    const [match] = readings.flatMap((reading) => matches.get(reading) ?? []);
    return pageOf(match ?? { path: readings[0], kind: "file" }, position);
  }

  async #fetch(image: HTMLImageElement): Promise<void> {
    const target = image.dataset.path ?? "";
    const written = parseTarget(target).path;
    const path = written.startsWith("/")
      ? (await this.#pageFor(target)).path
      : this.#readings(written)[0];
    const whole = await readWhole(
      readsOf(this.reader.source.files),
      { type: "read", path },
      this.abort,
    );
    if (whole.head.kind === "image") {
      const url = (image.src = URL.createObjectURL(whole.blob));
      this.abort.addEventListener("abort", () => URL.revokeObjectURL(url));
    } else if (extensionOf(path) === "svg") {
      image.src = svgUrl(await textOf(whole));
    }
    await image.decode();
  }
}

function parseTarget(target: string): { path: string; position?: Position } {
  const [, written = "", fragment = ""] = /^([^#?]*)[^#]*(.*)/.exec(target) ?? [];
  const path = parseFileUrl(written)?.path ?? decodePercents(written);
  const suffix = /:(\d+)(?::(\d+)|-\d+)?$/.exec(path);
  if (suffix) return { path: path.slice(0, suffix.index), position: toPosition(suffix) };
  return { path, position: fragmentPosition(fragment) };
}
