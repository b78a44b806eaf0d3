/** The Files page with its tabs, and the page of one directory. */

import type { JSX } from "preact";
import { useCallback, useState } from "preact/hooks";
import { requestWithRetry } from "../../../client/files/requests";
import type { ListingEntry } from "../../../protocol/messages";
import { baseName, directoryOf, joinPath } from "../../../model/paths/names";
import { Banner, EmptyState, Loading } from "../../../ui/viewers/controls";
import { DirectoryLabel, ErrorState, Header, usePage } from "../page-parts";
import { useAbortableEffect, useTask } from "../../../ui/viewers/hooks";
import { pageOf } from "../page-stack";
import {
  MAX_RECENT_FILES,
  RECENT_ROWS,
  type RecentFiles,
  filesInHistory,
} from "../links/recent-files";
import { ChangesTab } from "./ChangesTab";
import { Directory, EntryCount, useListing } from "./Directory";
import { FileRow, List, NameField } from "./List";

const TABS = { Recent: RecentTab, Browse: BrowseTab, Changes: ChangesTab };
/** Each query walks the project, so it waits for a pause in the typing. */
const TYPING_MS = 120;

/** Finds a file by name, or among the recent, nearby or changed ones. */
export function FilesPage(): JSX.Element {
  const [query, setQuery] = useState("");
  const [tab, setTab] = useState<keyof typeof TABS>("Recent");
  const Shown = TABS[tab];
  return (
    <>
      <Header title="Files" />
      <NameField label="Find a file by name" value={query} onInput={setQuery} />
      {query.trim() ? (
        <SearchResults query={query.trim()} />
      ) : (
        <>
          <div class="list-tabs" role="tablist">
            {(Object.keys(TABS) as (typeof tab)[]).map((name) => (
              <button role="tab" aria-selected={name === tab} onClick={() => setTab(name)}>
                {name}
              </button>
            ))}
          </div>
          <div class="list-panel" role="tabpanel" aria-label={tab}>
            <Shown />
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
  const sought = query.trim().toLowerCase();
  const filter = useCallback(
    ({ name }: ListingEntry) => name.toLowerCase().includes(sought),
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
  useAbortableEffect(
    async (abort) => {
      reader.session.terminal?.attachment.fetchHistory(RECENT_ROWS);
      try {
        for await (const files of links ? filesInHistory(links) : []) {
          if (abort.aborted) return;
          setInHistory(new Map(files));
        }
      } catch {
        // The emulator was replaced, or the machine refused. What was in view is still listed.
      }
      setDone(true);
    },
    [links],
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
      renderItem={([path, position]) => (
        <FileRow
          icon="file"
          name={baseName(path)}
          directory={directoryOf(path)}
          onClick={() => reader.open({ kind: "file", path, position })}
        >
          {position && `line ${position.line}`}
        </FileRow>
      )}
    />
  );
}

function SearchResults({ query }: { query: string }): JSX.Element {
  const { reader } = usePage();
  const { value, error, rerun } = useTask(
    async (abort) => {
      await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
      return {
        query,
        ...(await requestWithRetry(reader.scope, { type: "find", query }, abort)),
      };
    },
    [query],
  );
  if (!value) return error ? <ErrorState error={error} onRetry={rerun} /> : <Loading />;
  const { root, paths, complete } = value;
  return (
    <>
      {!complete && <Banner text="The search ran out of time, so some files may be missing." />}
      {paths.length === 0 ? (
        <EmptyState
          icon="search"
          title="No such file"
          text={`Nothing under ${root} matches. Ignored files are left out.`}
        />
      ) : (
        <List
          key={value.query}
          items={paths}
          renderItem={(path) => (
            <FileRow
              icon="file"
              name={baseName(path)}
              directory={path.includes("/") ? directoryOf(path) : undefined}
              onClick={() => reader.open({ kind: "file", path: joinPath(root, path) })}
            />
          )}
        />
      )}
    </>
  );
}
