/** What a preview shows: a server on the machine, or a folder of it. */

import type { Bytes } from "../../protocol/bytes";
import type { ResponseHead } from "../../protocol/http/messages";
import type { PageRequest } from "../../protocol/preview";
import type { SiteCookies } from "./site-cookies";

/** A page's request, with each address as a path and query on the site. */
export interface SiteRequest extends Omit<PageRequest, "url" | "referrer"> {
  path: string;
  referrer?: string;
}

/** Its body is fetched only as fast as it is read. */
export interface SiteResponse extends ResponseHead {
  body: AsyncIterable<Bytes> | Iterable<Bytes>;
}

/** All that a previewed page can reach of the machine. */
export interface Site {
  /** Sites with different ids share no cookies and no storage. */
  readonly id: string;
  /** The server's port. A folder has none. */
  readonly port?: number;
  /** What stands before a path in an address that a person reads. */
  readonly base: string;
  /** Whether its pages may load nothing remote. */
  readonly confined: boolean;
  /** The content security policy of its pages. */
  readonly policy: string;
  readonly cookies: SiteCookies;
  /** Whether an address that is not on the preview origin means this site too. */
  owns(url: URL): boolean;
  /** Drops all that the app keeps for it. */
  forget(): void;
  /** The caller aborts `signal` when it is done with the response, at its end too. */
  respond(request: SiteRequest, signal: AbortSignal): Promise<SiteResponse>;
}

/** A request got no response. `title` heads the page that stands in for one. */
export class SiteError extends Error {
  constructor(
    readonly title: string,
    message: string,
  ) {
    super(message);
  }
}
