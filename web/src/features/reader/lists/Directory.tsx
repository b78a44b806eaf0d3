/** The entries of a directory, fetched a page at a time as the list is scrolled. */

import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { type FileScope, requestWithRetry } from "../../../client/files/requests";
import type { Listing, ListingEntry } from "../../../protocol/messages";
import { directoryOf, formatCount, formatSize, joinPath } from "../../../model/paths/names";
import { Banner, Loading, TextButton } from "../../../ui/viewers/controls";
import { ErrorState } from "../page-parts";
import { useTask } from "../../../ui/viewers/hooks";
import { FileRow, List } from "./List";

/** The entries fetched so far. `more` fetches the next page of them. */
export interface ListingState {
  listing?: Listing;
  error?: unknown;
  more: () => void;
  retry: () => void;
}

/** Lists a directory. With `all`, every page is fetched without a call of `more`. */
export function useListing(source: FileScope, path: string, all = false): ListingState {
  const [after, setAfter] = useState<string>();
  const soFar = useRef<Listing>();
  const { error, rerun } = useTask(
    async (abort) => {
      const earlier = soFar.current;
      const page = await requestWithRetry(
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
  return { listing, error, more, retry: rerun };
}

interface Props {
  state: ListingState;
  filter?: (entry: ListingEntry) => boolean;
  onOpen: (path: string, kind: ListingEntry["kind"]) => void;
}

const PARENT: ListingEntry = { name: "..", kind: "dir", size: 0, mtime: 0 };

/** The rows of a listing, after one for the parent directory. */
export function Directory({ state, filter, onOpen }: Props): JSX.Element {
  const { listing, error, more, retry } = state;
  const entries = useMemo(() => {
    const shown = filter ? listing?.entries.filter(filter) : listing?.entries;
    return listing?.path === "/" ? (shown ?? []) : [PARENT, ...(shown ?? [])];
  }, [listing, filter]);
  if (!listing) return error ? <ErrorState error={error} onRetry={retry} /> : <Loading />;

  const renderItem = (entry: ListingEntry): JSX.Element =>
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
        <Banner failed text="The rest of this folder could not be listed.">
          <TextButton onClick={retry}>Try again</TextButton>
        </Banner>
      )}
      <List items={entries} renderItem={renderItem} onNearEnd={more} />
    </>
  );
}

/** How many of a directory's entries have been fetched. */
export function EntryCount({ listing }: ListingState): JSX.Element | null {
  if (!listing) return null;
  const listed = listing.next ? `${listing.entries.length.toLocaleString("en")} of ` : "";
  return <p class="list-foot">{listed + formatCount(listing.total, "item")}</p>;
}
