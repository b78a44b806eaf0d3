/** The files that fit a name, a path or a pattern that the user has typed. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type FileScope, requestWithRetry } from "../../../client/files/requests";
import { baseName, directoryOf, joinPath } from "../../../model/paths/names";
import { parseTypedName } from "../../../model/paths/typed-name";
import * as limits from "../../../protocol/generated/limits";
import type { FilesFound } from "../../../protocol/messages";
import { Banner, EmptyState, Loading } from "../../../ui/viewers/controls";
import { useTask } from "../../../ui/viewers/hooks";
import { ErrorState, usePage } from "../page-parts";
import { pageOf } from "../page-stack";
import { Chip, FileRow, List } from "./List";

/** Each query walks the project, so it waits for a pause in the typing. */
const TYPING_MS = 120;
/** A path that may lead out of the project. */
const OUTSIDE = /^(?:[/~]|\.\.\/)/;

/** Searches whenever `query` changes. `onSearchText` is called to seek it inside files instead. */
export function NameResults(props: { query: string; onSearchText?: () => void }): JSX.Element {
  const { reader } = usePage();
  const [ignored, setIgnored] = useState(false);
  const { name, position } = parseTypedName(props.query);
  const findsPaths = reader.supports("names");
  const { value, error, rerun } = useTask(
    async (abort) => {
      await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
      const found = findsPaths
        ? requestWithRetry(reader.scope, { type: "findFiles", query: name, ignored }, abort)
        : findFuzzily(reader.scope, name, abort);
      return { name, ignored, ...(await found) };
    },
    [name, ignored, findsPaths],
  );

  const results = (): JSX.Element => {
    if (!value) return error ? <ErrorState error={error} onRetry={rerun} /> : <Loading />;
    const { root, matches, complete } = value;
    if (matches.length === 0) {
      if (value.name !== name || value.ignored !== ignored) return <Loading />;
      const where = `under ${reader.shorten(root)}`;
      const leftOut = ignored || OUTSIDE.test(name) ? "" : " Ignored files are left out.";
      const text = complete
        ? `Nothing ${where} matches.${leftOut}`
        : `There are too many files ${where} to look at all of them. A whole path is always found.`;
      const title = complete ? "No such file" : "The search ran out of time";
      return <EmptyState icon="search" title={title} text={text} />;
    }
    const inRoot = joinPath(root, "");
    const isPath = OUTSIDE.test(value.name) || root === "/";
    const folderOf = (path: string): string =>
      path.startsWith(inRoot) && !isPath
        ? directoryOf(path).slice(inRoot.length)
        : directoryOf(path);
    return (
      <>
        {!complete && <Banner text="The search ran out of time, so some files may be missing." />}
        <List
          key={value.name}
          items={matches}
          renderItem={(match) => (
            <FileRow
              icon={match.kind === "dir" ? "folder" : "file"}
              name={baseName(match.path)}
              directory={folderOf(match.path)}
              onClick={() => reader.open(pageOf(match, position))}
            >
              {position && match.kind === "file" && `line ${position.line}`}
            </FileRow>
          )}
        />
        {matches.length >= limits.FOUND_PATHS && (
          <p class="list-foot">Only the best {matches.length} are listed.</p>
        )}
      </>
    );
  };
  return (
    <>
      <div class="chips list-options">
        {findsPaths && <Chip label="Ignored files" pressed={ignored} onChange={setIgnored} />}
        {props.onSearchText && <Chip label="Search inside files" onChange={props.onSearchText} />}
      </div>
      {results()}
    </>
  );
}

/** An older daemon knows only fuzzy names within the project, and exact paths. */
async function findFuzzily(
  scope: FileScope,
  name: string,
  abort: AbortSignal,
): Promise<FilesFound> {
  if (/^(?:[/~]|\.\.?\/)/.test(name)) {
    const { entries } = await requestWithRetry(scope, { type: "locate", paths: [name] }, abort);
    const matches = entries[0]?.matches ?? [];
    if (matches.length > 0) return { root: "/", matches, complete: true };
  }
  const query = name.replace(/^\.\/|\*/g, "");
  const { root, paths, complete } = await requestWithRetry(scope, { type: "find", query }, abort);
  const matches = paths.map((path) => ({ path: joinPath(root, path), kind: "file" as const }));
  return { root, matches, complete };
}
