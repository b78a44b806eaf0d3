/** A folder of the machine, served as a site: its files and those below it, and nothing else. */

import { BlobSink } from "../../client/files/blobs";
import type { ReadQueue } from "../../client/files/reads";
import { machineKey } from "../../platform/storage/local";
import { hasCode, messageOf } from "../../protocol/errors";
import type { Fields } from "../../protocol/http/messages";
import type { FileHeader } from "../../protocol/messages";
import { CONFINED_POLICY } from "../../protocol/preview";
import { directoryOf, extensionOf } from "../paths/names";
import { chunksOf } from "./content-encoding";
import { type Site, SiteError, type SiteRequest, type SiteResponse } from "./site";
import { SiteCookies, withoutQuery } from "./site-cookies";

/** A file is fetched whole before the page gets it. */
export const MAX_FILE_BYTES = 64 << 20;

/** The daemon tells types by content, and so calls most of these plain text. */
const TYPES = new Map([
  ["html", "text/html"],
  ["htm", "text/html"],
  ["css", "text/css"],
  ["js", "text/javascript"],
  ["mjs", "text/javascript"],
  ["json", "application/json"],
  ["svg", "image/svg+xml"],
  ["xml", "application/xml"],
  ["wasm", "application/wasm"],
]);

/** The folder of the file at `page`, an absolute path with symlinks resolved. */
export class Folder implements Site {
  readonly id: string;
  readonly base: string;
  readonly confined = true;
  readonly policy = CONFINED_POLICY;
  readonly cookies = new SiteCookies();

  constructor(
    machineId: string,
    private readonly reads: ReadQueue,
    private readonly page: string,
  ) {
    this.base = directoryOf(page).replace(/\/$/, "");
    this.id = machineKey(machineId, `preview.${this.base}/`);
  }

  owns(): boolean {
    return false;
  }

  forget(): void {
    this.cookies.clear();
  }

  async respond({ method, path }: SiteRequest, signal: AbortSignal): Promise<SiteResponse> {
    if (method !== "GET" && method !== "HEAD") {
      throw new SiteError("No server", "This page is a file, so nothing can take what it sends.");
    }
    // A link that leads out gets the same answer as a missing file, so it tells the page nothing.
    const missing = new SiteError(
      "Not found",
      "No such file is in this page's folder or below it, or it is a hidden one.",
    );
    const name = fileName(withoutQuery(path));
    if (!name || !this.#allows(this.base + name)) throw missing;
    const sink = new BlobSink();
    const start = (head: FileHeader): void => {
      if (!this.#allows(head.path)) throw missing;
      if (head.size > MAX_FILE_BYTES) {
        throw new SiteError("Too large", `A file may hold at most ${MAX_FILE_BYTES >> 20} MiB.`);
      }
      sink.start(head);
    };
    try {
      await this.reads.read(
        { type: "read", path: this.base + name, raw: true, length: MAX_FILE_BYTES },
        { start, data: (bytes) => sink.data(bytes) },
        signal,
      );
    } catch (error) {
      if (error instanceof SiteError) throw error;
      if (hasCode(error, "not_found", "is_dir", "denied", "bad_path", "unsupported")) throw missing;
      throw new SiteError("Can't be read", messageOf(error));
    }
    const mime = sink.head?.mime ?? "";
    const type = TYPES.get(extensionOf(name));
    const headers: Fields = [["content-type", type ? type + (/;.*/.exec(mime)?.[0] ?? "") : mime]];
    const body = method === "GET" ? chunksOf(sink.blob().stream()) : [];
    return { status: 200, statusText: "OK", headers, body };
  }

  /** A page in a project or at home has `.env` or `.ssh` beside it. The same rule keeps `..` out. */
  #allows(path: string): boolean {
    const isInside = path.startsWith(`${this.base}/`);
    return path === this.page || (isInside && !path.includes("/.", this.base.length));
  }
}

/** The file that a URL's path means, from the folder on. Undefined if it is malformed. */
function fileName(pathname: string): string | undefined {
  try {
    return decodeURIComponent(pathname).replace(/\/$/, "/index.html");
  } catch {
    return undefined;
  }
}
