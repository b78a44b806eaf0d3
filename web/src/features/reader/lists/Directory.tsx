/** The entries of a directory, fetched a page at a time as the list is scrolled. */

import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { type Source, ask } from "../../../client/files/requests";
import type { Entry, Listing } from "../../../client/files/messages";
import { directoryOf, formatCount, formatSize, joinPath } from "../../../model/paths/names";
import { Action, Notice, Refusal, Waiting } from "../page-parts";
import { useTask } from "../../../ui/viewers/hooks";
import { FileRow, List } from "./List";

export interface Browsing {
  listing?: Listing;
  error?: unknown;
  more: () => void;
  retry: () => void;
}

/** With `all`, pages are fetched without waiting for the list to be scrolled. */
export function useListing(source: Source, path: string, all = false): Browsing {
  const [after, setAfter] = useState<string>();
  const soFar = useRef<Listing>();
  const { error, again } = useTask(
    async (abort) => {
      const earlier = soFar.current;
      const page = await ask<Listing>(
        source,
        { type: "browse", path: earlier?.path ?? path, after },
        abort,
      );
      return (soFar.current = { ...page, entries: [...(earlier?.entries ?? []), ...page.entries] });
    },
    [after],
  );
  const listing = soFar.current;
  const more = (): void => void (listing?.next && setAfter(listing.next));
  if (all && listing?.next !== after) more();
  return { listing, error, more, retry: again };
}

interface Props {
  browsing: Browsing;
  filter?: (entry: Entry) => boolean;
  onOpen: (path: string, kind: Entry["kind"]) => void;
}

const PARENT: Entry = { name: "..", kind: "dir", size: 0, mtime: 0 };

export function Directory({ browsing, filter, onOpen }: Props): JSX.Element {
  const { listing, error, more, retry } = browsing;
  const entries = useMemo(() => {
    const shown = filter ? listing?.entries.filter(filter) : listing?.entries;
    return listing?.path === "/" ? (shown ?? []) : [PARENT, ...(shown ?? [])];
  }, [listing, filter]);
  if (!listing) return error ? <Refusal error={error} onRetry={retry} /> : <Waiting />;

  const draw = (entry: Entry): JSX.Element =>
    entry === PARENT ? (
      <FileRow
        icon="up"
        name="Parent folder"
        onClick={() => onOpen(directoryOf(listing.path), "dir")}
      />
    ) : (
      <FileRow
        icon={entry.kind === "dir" ? "folder" : "file"}
        name={entry.name}
        onClick={() => onOpen(joinPath(listing.path, entry.name), entry.kind)}
      >
        {entry.kind === "file" && formatSize(entry.size)}
      </FileRow>
    );
  return (
    <>
      {error !== undefined && (
        <Notice failed text="The rest of this folder could not be listed.">
          <Action onClick={retry}>Try again</Action>
        </Notice>
      )}
      <List items={entries} draw={draw} onNearEnd={more} />
    </>
  );
}

export function Tally({ listing }: Browsing): JSX.Element | null {
  if (!listing) return null;
  const listed = listing.next ? `${listing.entries.length.toLocaleString("en")} of ` : "";
  return <p class="list-foot">{listed + formatCount(listing.total, "item")}</p>;
}
