/** The Files sheet, and the page of one directory. */

import type { JSX } from "preact";
import { useCallback, useState } from "preact/hooks";
import { ask } from "../../../client/files/requests";
import type { Entry, Found } from "../../../client/files/messages";
import { baseName, directoryOf, joinPath } from "../../../model/paths/names";
import { Blank, Header, Notice, Place, Refusal, usePage, Waiting } from "../page-parts";
import { useAbortable, useTask } from "../../../ui/viewers/hooks";
import { pageOf } from "../page-stack";
import { MAX_NAMED, type Named, namedInHistory } from "../links/recent-files";
import { Changes } from "./Changes";
import { Directory, Tally, useListing } from "./Directory";
import { FileRow, List, NameField } from "./List";

const TABS = { Recent, Browse, Changes };
/** Each query walks the project, so it waits for a pause in the typing. */
const TYPING_MS = 120;

export function FilesPage(): JSX.Element {
  const [query, setQuery] = useState("");
  const [tab, setTab] = useState<keyof typeof TABS>("Recent");
  const Shown = TABS[tab];
  return (
    <>
      <Header title="Files" />
      <NameField label="Find a file by name" value={query} onInput={setQuery} />
      {query.trim() ? (
        <Find query={query.trim()} />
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

export function DirectoryPage({ path }: { path: string }): JSX.Element {
  const { reader } = usePage();
  const [query, setQuery] = useState("");
  const sought = query.trim().toLowerCase();
  const filter = useCallback(({ name }: Entry) => name.toLowerCase().includes(sought), [sought]);
  const browsing = useListing(reader.source, path, sought !== "");
  const real = browsing.listing?.path ?? path;
  return (
    <>
      <Header title={baseName(real)} place={real === "/" ? undefined : directoryOf(real)} />
      <NameField label="Filter this folder" value={query} onInput={setQuery} />
      <Directory
        key={sought}
        browsing={browsing}
        filter={filter}
        onOpen={(path, kind) => reader.open(pageOf({ path, kind }))}
      />
      <Tally {...browsing} />
    </>
  );
}

function Browse(): JSX.Element {
  const { reader } = usePage();
  const browsing = useListing(reader.source, ".");
  return (
    <>
      <p class="list-head">{browsing.listing && <Place path={browsing.listing.path} />}</p>
      <Directory browsing={browsing} onOpen={(path, kind) => reader.open(pageOf({ path, kind }))} />
      <Tally {...browsing} />
    </>
  );
}

function Recent(): JSX.Element {
  const { reader } = usePage();
  const [inHistory, setInHistory] = useState<Named>();
  const [done, setDone] = useState(false);
  const taps = reader.taps.value;
  useAbortable(
    async (abort) => {
      reader.fetchHistory();
      try {
        for await (const named of taps ? namedInHistory(taps) : []) {
          if (abort.aborted) return;
          setInHistory(new Map(named));
        }
      } catch {
        // The terminal was swapped, or the machine refused. What was in view is still listed.
      }
      setDone(true);
    },
    [taps],
  );

  const others = [...reader.seen].reverse().filter(([path]) => !inHistory?.has(path));
  const named = [...(inHistory ?? []), ...others].slice(0, MAX_NAMED);
  if (!done && (!inHistory || named.length === 0)) return <Waiting />;
  if (named.length === 0) {
    return (
      <Blank
        icon="history"
        title="No files named yet"
        text="When a command in this session names a file, it is listed here."
      />
    );
  }
  return (
    <List
      items={named}
      draw={([path, position]) => (
        <FileRow
          icon="file"
          name={baseName(path)}
          place={directoryOf(path)}
          onClick={() => reader.open({ kind: "file", path, position })}
        >
          {position && `line ${position.line}`}
        </FileRow>
      )}
    />
  );
}

function Find({ query }: { query: string }): JSX.Element {
  const { reader } = usePage();
  const { value, error, again } = useTask(
    async (abort) => {
      await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
      return { query, ...(await ask<Found>(reader.source, { type: "find", query }, abort)) };
    },
    [query],
  );
  if (!value) return error ? <Refusal error={error} onRetry={again} /> : <Waiting />;
  const { root, paths, complete } = value;
  return (
    <>
      {!complete && <Notice text="The search ran out of time, so some files may be missing." />}
      {paths.length === 0 ? (
        <Blank
          icon="search"
          title="No such file"
          text={`Nothing under ${root} matches. Ignored files are left out.`}
        />
      ) : (
        <List
          key={value.query}
          items={paths}
          draw={(path) => (
            <FileRow
              icon="file"
              name={baseName(path)}
              place={path.includes("/") ? directoryOf(path) : undefined}
              onClick={() => reader.open({ kind: "file", path: joinPath(root, path) })}
            />
          )}
        />
      )}
    </>
  );
}
