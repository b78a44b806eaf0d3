/** The tab that searches the text of the project's files. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { search } from "../../../client/files/search";
import {
  baseName,
  directoryOf,
  formatCount,
  joinPath,
  printable,
} from "../../../model/paths/names";
import { WireError } from "../../../protocol/errors";
import type { ClientMessageOf } from "../../../protocol/messages";
import { Banner, EmptyState, Loading, TextButton } from "../../../ui/viewers/controls";
import { useAbortableEffect } from "../../../ui/viewers/hooks";
import { ErrorState, usePage } from "../page-parts";
import { Chip, FileRow, List } from "./List";
import { ProjectResults, type ResultRow, piecesOf } from "./project-search";

type Request = ClientMessageOf<"searchProject">;

/** Each pattern reads the whole project, so it waits for a pause in the typing. */
const TYPING_MS = 250;
const ROW_HEIGHT = 44;

/** Searches whenever `pattern` or an option changes. */
export function SearchTab({ pattern }: { pattern: string }): JSX.Element {
  const { reader } = usePage();
  const [regex, setRegex] = useState(false);
  const [matchCase, setMatchCase] = useState(false);
  const [ignored, setIgnored] = useState(false);
  const [runs, setRuns] = useState(0);
  if (reader.supports("search") === false) {
    const text = "Upgrade Transom on this machine to search inside its files.";
    return <EmptyState icon="search" title="This machine can't search yet" text={text} />;
  }
  const { id } = reader.scope;
  const request: Request = { type: "searchProject", id, pattern, regex, matchCase, ignored };
  return (
    <>
      <div class="chips list-options">
        <Chip label="Match case" pressed={matchCase} onChange={setMatchCase} />
        <Chip label="Regex" pressed={regex} onChange={setRegex} />
        <Chip label="Ignored files" pressed={ignored} onChange={setIgnored} />
      </div>
      {pattern.trim() ? (
        <Results
          key={JSON.stringify([request, runs])}
          request={request}
          onRetry={() => setRuns(runs + 1)}
        />
      ) : (
        <EmptyState
          icon="search"
          title="Search the project"
          text="Type text to find in its files."
        />
      )}
    </>
  );
}

interface Run {
  results?: ProjectResults;
  /** Absent while it runs. At the `limit`, the daemon has sent all the lines that it will. */
  end?: "done" | "limit" | "stopped" | "failed";
  error?: unknown;
}

/** One run of a search, which ends when this is removed. */
function Results({ request, onRetry }: { request: Request; onRetry: () => void }): JSX.Element {
  const { reader } = usePage();
  const [{ results, end, error }, setRun] = useState<Run>({});
  const change = (run: Run): void => setRun((earlier) => ({ ...earlier, ...run }));
  const isStopped = end === "stopped";
  useAbortableEffect(
    async (abort) => {
      await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
      if (isStopped || abort.aborted) return;
      let results: ProjectResults | undefined;
      await search(
        reader.scope.files,
        request,
        {
          start: (root) => change({ results: (results = new ProjectResults(root)) }),
          events: (events) => (events.forEach((event) => results?.add(event)), change({})),
        },
        abort,
      ).then(
        ({ truncated }) => change({ end: truncated ? "limit" : "done" }),
        (error: unknown) => abort.aborted || change({ end: "failed", error }),
      );
    },
    [isStopped],
  );

  const rows = results?.rows ?? [];
  if (error instanceof WireError && error.code === "bad_message") {
    return <EmptyState icon="alert" title="Not a usable pattern" text={error.message} />;
  }
  if (end === "failed" && rows.length === 0) return <ErrorState error={error} onRetry={onRetry} />;
  const leftOut = results?.describeLeftOut(request.ignored ?? false) ?? "";
  const searched = formatCount(results?.tally?.files ?? 0, "file");
  if (results?.isComplete && rows.length === 0) {
    const text = `Searched ${searched} under ${reader.shorten(results.root)}. ${leftOut}`;
    return <EmptyState icon="search" title="No matches" text={text} />;
  }
  const open = ({ path, line }: ResultRow): void => {
    const position = line ? { line } : undefined;
    reader.open({ kind: "file", path: joinPath(results?.root ?? "", path), position });
  };
  return (
    <>
      {end === "limit" && (
        <Banner text="There are more matches than can be listed. Narrow the search to see them." />
      )}
      {(isStopped || end === "failed") && (
        <Banner failed={!isStopped} text={`The search ${end} before its end.`}>
          <TextButton onClick={onRetry}>Search again</TextButton>
        </Banner>
      )}
      {rows.length === 0 && !end ? (
        <Loading />
      ) : (
        <List items={rows} rowHeight={ROW_HEIGHT} renderItem={(row) => renderRow(row, open)} />
      )}
      {end ? (
        rows.length > 0 && (
          <p class="list-foot" role="status">
            {results?.found}
            {results?.isComplete ? "" : " so far"}. {leftOut}
          </p>
        )
      ) : (
        <div class="list-foot search-progress">
          <span class="grow">Searching…{results?.tally && ` ${searched}`}</span>
          <TextButton onClick={() => change({ end: "stopped" })}>Stop</TextButton>
        </div>
      )}
    </>
  );
}

function renderRow(row: ResultRow, open: (row: ResultRow) => void): JSX.Element {
  if (row.kind === "file") {
    const directory = row.path.includes("/") ? directoryOf(row.path) : undefined;
    return (
      <FileRow
        icon="file"
        name={baseName(row.path)}
        directory={directory}
        onClick={() => open(row)}
      >
        {row.total.toLocaleString("en")}
      </FileRow>
    );
  }
  const shown = (piece: string): string => printable(piece.replaceAll("\t", " "));
  return (
    <button type="button" class="row found-line" onClick={() => open(row)}>
      <span class="found-number">{row.kind === "line" && row.line}</span>
      {row.kind === "line" ? (
        <code>
          {piecesOf(row.found).map((piece, index) =>
            index % 2 ? <mark>{shown(piece)}</mark> : shown(piece),
          )}
        </code>
      ) : (
        <span class="small muted">{row.count.toLocaleString("en")} more in this file</span>
      )}
    </button>
  );
}
