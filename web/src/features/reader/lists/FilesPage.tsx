/** The Files page with its tabs, and the page of one directory. */

import type { JSX } from "preact";
import { useCallback, useState } from "preact/hooks";
import type { ListingEntry } from "../../../protocol/messages";
import { baseName, directoryOf } from "../../../model/paths/names";
import { EmptyState, Loading } from "../../../ui/viewers/controls";
import { UnsavedEdits } from "../edit/UnsavedEdits";
import { DirectoryLabel, Header, usePage } from "../page-parts";
import { useAbortableEffect } from "../../../ui/viewers/hooks";
import { pageFor, pageOf } from "../page-stack";
import { MAX_RECENT_FILES, type RecentFiles } from "../links/recent-files";
import { Directory, EntryCount, useListing } from "./Directory";
import { RECENT_ROWS, filesInHistory } from "./files-in-history";
import { FileRow, List, NameField } from "./List";
import { NameResults } from "./NameResults";
import { SearchTab } from "./SearchTab";

const LISTS = { Recent: RecentTab, Browse: BrowseTab };
const TABS = ["Recent", "Browse", "Changes", "Search"] as const;

/** Finds a file by its name or its text, or among the recent, nearby or changed ones. */
export function FilesPage(): JSX.Element {
  const { reader } = usePage();
  const [name, setName] = useState("");
  const [pattern, setPattern] = useState("");
  const [tab, setTab] = useState<keyof typeof LISTS | "Search">("Recent");
  const Listed = tab === "Search" ? undefined : LISTS[tab];
  const searchText = (): void => {
    setPattern(name.trim());
    setName("");
    setTab("Search");
  };
  // A review needs all the room, so that tab opens a page of its own.
  const choose = (chosen: (typeof TABS)[number]): void =>
    chosen === "Changes" ? reader.open({ kind: "changes" }) : setTab(chosen);
  return (
    <>
      <Header title="Files" />
      <UnsavedEdits />
      {Listed ? (
        <NameField label="Find a file by name" value={name} onInput={setName} />
      ) : (
        <NameField label="Search inside files" value={pattern} onInput={setPattern} />
      )}
      {Listed && name.trim() ? (
        <NameResults
          query={name}
          onSearchText={reader.supports("search") ? searchText : undefined}
        />
      ) : (
        <>
          <div class="list-tabs" role="tablist">
            {TABS.map((each) => (
              <button role="tab" aria-selected={each === tab} onClick={() => choose(each)}>
                {each}
              </button>
            ))}
          </div>
          <div class="list-panel" role="tabpanel" aria-label={tab}>
            {Listed ? <Listed /> : <SearchTab pattern={pattern} />}
          </div>
        </>
      )}
    </>
  );
}

/** One directory, with a field that filters it. */
export function DirectoryPage({ path }: { path: string }): JSX.Element {
  const { reader } = usePage();
  const [query, setQuery] = useState("");
  const sought = query.trim().toLowerCase().normalize();
  const filter = useCallback(
    ({ name }: ListingEntry) => name.toLowerCase().normalize().includes(sought),
    [sought],
  );
  const state = useListing(reader.scope, path, sought !== "");
  const real = state.listing?.path ?? path;
  return (
    <>
      <Header title={baseName(real)} directory={real === "/" ? undefined : directoryOf(real)} />
      <NameField label="Filter this folder" value={query} onInput={setQuery} />
      <Directory
        key={sought}
        state={state}
        filter={filter}
        onOpen={(path, kind) => reader.open(pageOf({ path, kind }))}
      />
      <EntryCount {...state} />
    </>
  );
}

function BrowseTab(): JSX.Element {
  const { reader } = usePage();
  const state = useListing(reader.scope, ".");
  return (
    <>
      <p class="list-head">{state.listing && <DirectoryLabel path={state.listing.path} />}</p>
      <Directory state={state} onOpen={(path, kind) => reader.open(pageOf({ path, kind }))} />
      <EntryCount {...state} />
    </>
  );
}

function RecentTab(): JSX.Element {
  const { reader } = usePage();
  const [inHistory, setInHistory] = useState<RecentFiles>();
  const [done, setDone] = useState(false);
  const links = reader.links.value;
  // After a reload, the session's text is unknown until it has been attached.
  const isAttaching = reader.session.terminal?.attachment.phase.value === "attaching";
  useAbortableEffect(
    async (abort) => {
      setDone(false);
      reader.session.terminal?.attachment.fetchHistory(RECENT_ROWS);
      try {
        for await (const files of links ? filesInHistory(links) : []) {
          if (abort.aborted) return;
          setInHistory(new Map(files));
        }
      } catch {
        // The emulator was replaced, or the machine refused. What was in view is still listed.
      }
      if (!abort.aborted) setDone(!isAttaching);
    },
    [links, isAttaching],
  );

  const others = [...reader.seenFiles].reverse().filter(([path]) => !inHistory?.has(path));
  const files = [...(inHistory ?? []), ...others].slice(0, MAX_RECENT_FILES);
  if (!done && (!inHistory || files.length === 0)) return <Loading />;
  if (files.length === 0) {
    return (
      <EmptyState
        icon="history"
        title="No files named yet"
        text="When a command in this session names a file, it is listed here."
      />
    );
  }
  return (
    <List
      items={files}
      renderItem={([, { matches, position }]) => {
        const path = matches[0]?.path ?? "";
        return (
          <FileRow
            icon="file"
            name={baseName(path)}
            directory={matches.length > 1 ? `One of ${matches.length} files` : directoryOf(path)}
            onClick={() => reader.open(pageFor(path, matches, position))}
          >
            {position && `line ${position.line}`}
          </FileRow>
        );
      }}
    />
  );
}
