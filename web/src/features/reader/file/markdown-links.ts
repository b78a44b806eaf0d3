/** Finds, opens and loads the files that a Markdown document on a machine refers to. */

import { readBlob, textOf } from "../../../client/files/blobs";
import { readQueueOf } from "../../../client/files/reads";
import { locate } from "../../../client/files/requests";
import { extensionOf, joinPath } from "../../../model/paths/names";
import { EXTENSION } from "../../../model/paths/spans";
import { WireError } from "../../../protocol/errors";
import * as limits from "../../../protocol/generated/limits";
import { textTypeOf } from "../../../ui/viewers/file-types";
import type { LocalImage, LocalLinks } from "../../../ui/viewers/markdown/local-links";
import { parseTarget } from "../links/link-target";
import { type Page, pageOf } from "../page-stack";
import type { Reader } from "../reader";

const MAX_FILE_NAMES = 4 * limits.PATHS_PER_REQUEST;

/** The links of a document in `directory`. They open in the reader. */
export class DocumentLinks implements LocalLinks {
  constructor(
    private readonly reader: Reader,
    private readonly directory: string,
  ) {}

  async open(target: string, abort: AbortSignal): Promise<void> {
    this.reader.open(await this.#pageFor(target, abort));
  }

  async loadImage(target: string, abort: AbortSignal): Promise<LocalImage> {
    const written = parseTarget(target).path;
    const path = written.startsWith("/")
      ? (await this.#pageFor(target, abort)).path
      : this.#pathsFor(written)[0];
    try {
      const read = await readBlob(
        readQueueOf(this.reader.scope.files),
        { type: "read", path },
        abort,
      );
      if (read.head.kind === "image") return { blob: read.blob };
      if (extensionOf(path) === "svg") return { svg: await textOf(read) };
    } catch (error) {
      if (error instanceof WireError && error.code === "too_large") return "too large";
      throw error;
    }
    throw new Error(`${path} is not a picture.`);
  }

  async findFiles(texts: string[], abort: AbortSignal): Promise<string[]> {
    const names = texts
      .map((text) => ({ text, path: parseTarget(text).path }))
      .filter(({ path }) => !/\s/.test(path) && EXTENSION.test(path))
      .slice(0, MAX_FILE_NAMES);
    const paths = names.flatMap(({ path }) => this.#pathsFor(path));
    const { matches } = await locate(this.reader.scope, paths, false, abort);
    return names
      .filter(({ path }) => this.#pathsFor(path).some((each) => matches.get(each)?.length))
      .map(({ text }) => text);
  }

  /**
   * Where to look: beside the document, and then in the session's project. The second drops a
   * leading slash, which on code hosts means the top of the project.
   */
  #pathsFor(path: string): [string, string] {
    const first = /^(?:\/|~\/)/.test(path) ? path : joinPath(this.directory, path);
    return [first, path.replace(/^\//, "")];
  }

  async #pageFor(target: string, abort: AbortSignal): Promise<Page & { path: string }> {
    const { path, position } = parseTarget(target);
    const paths = this.#pathsFor(path);
    const { matches } = await locate(this.reader.scope, paths, false, abort);
    const [match] = paths.flatMap((each) => matches.get(each) ?? []);
    const page = pageOf(match ?? { path: paths[0], kind: "file" }, position);
    // In a document, `#2024-05` names a heading. Only `#L12` is a line there.
    const anchor = /#(?!L\d+(?:$|[-C]))(.+)/.exec(target)?.[1];
    const hasSections = page.kind === "file" && textTypeOf(page.path)?.hasSections;
    return anchor && hasSections ? { ...page, position: undefined, anchor } : page;
  }
}
