/** The Changes page's list of files, and what it asks and reports about staging. */

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { baseName, directoryOf, printable } from "../../../model/paths/names";
import type { ComparedFile } from "../../../protocol/messages";
import { Confirm } from "../../../ui/Prompts";
import { Sheet } from "../../../ui/Sheet";
import { FileRow, List, NameField } from "../lists/List";
import { useChanges } from "./actions";
import type { FileChange } from "./file-change";
import { Counts } from "./FileHeader";
import type { StagingVerb } from "./staging";

/** A shorter list needs no filter. */
const FILTERED_FROM = 9;
const NAMED_FILES = 5;

interface ListProps {
  onChoose: (file: FileChange) => void;
  onClose: () => void;
}

/** Lists the changed files, to jump to one. */
export function FileListSheet({ onChoose, onClose }: ListProps): JSX.Element {
  const files = useChanges().list.files.value;
  const [query, setQuery] = useState("");
  const sought = query.trim().toLowerCase().normalize();
  const found = files.filter((file) =>
    file.entry.value.path.toLowerCase().normalize().includes(sought),
  );
  const renderItem = (file: FileChange): JSX.Element => {
    const entry = file.entry.value;
    return (
      <FileRow
        icon={file.isSeen.value ? "check" : entry.nested ? "folder" : "file"}
        name={baseName(entry.path)}
        directory={entry.path.includes("/") ? directoryOf(entry.path) : undefined}
        onClick={() => onChoose(file)}
      >
        {file.isSeen.value && <span class="visually-hidden">seen </span>}
        {entry.area === "staged" && "staged "}
        <Counts {...entry} />
      </FileRow>
    );
  };
  return (
    <Sheet title="Go to a file" onClose={onClose}>
      <div class="change-list" style={{ "--files": files.length }}>
        {files.length >= FILTERED_FROM && (
          <NameField label="Filter the files" value={query} onInput={setQuery} />
        )}
        {found.length === 0 && <p class="change-note">No changed file has that in its path.</p>}
        <List key={sought} items={found} renderItem={renderItem} />
      </div>
    </Sheet>
  );
}

interface ConfirmProps {
  verb: StagingVerb;
  paths: string[];
  onConfirm: () => void;
  onClose: () => void;
}

/** Asks before staging or unstaging `paths`, which were changed again after they were staged. */
export function ConfirmStaging({ verb, paths, onConfirm, onClose }: ConfirmProps): JSX.Element {
  return (
    <Confirm
      title={verb === "stage" ? "Replace what is staged?" : "Drop what is staged?"}
      verb={verb === "stage" ? "Replace" : "Drop"}
      onConfirm={onConfirm}
      onClose={onClose}
    >
      <Names paths={paths} />
      <p>
        The staged version differs from both the last commit and the working tree, so it would be
        lost. The working tree stays as it is.
      </p>
    </Confirm>
  );
}

interface FailureProps {
  verb: StagingVerb;
  entries: ComparedFile[];
  /** What git and its filters printed. */
  complaint: string;
  onClose: () => void;
}

/** Git's words can be long and seldom name the cause, so they stay until they have been read. */
export function StagingFailed({ verb, entries, complaint, onClose }: FailureProps): JSX.Element {
  const filtered = entries.find(({ filter }) => filter);
  return (
    <Report title={verb === "stage" ? "Staging failed" : "Unstaging failed"} onClose={onClose}>
      {verb === "stage" && filtered?.filter && (
        <p class="change-names">
          {printable(filtered.path)} goes through the filter “{printable(filtered.filter)}”, which
          may be missing or may need a terminal.
        </p>
      )}
      <p class="change-complaint mono small">{complaint}</p>
    </Report>
  );
}

/** Says that `paths` had changed again by the time that they were staged. */
export function StagedOtherwise(props: { paths: string[]; onClose: () => void }): JSX.Element {
  return (
    <Report title="Look again before you commit" onClose={props.onClose}>
      <Names paths={props.paths} />
      <p>
        What was staged differs from what the page had listed. The page now shows what is staged.
      </p>
    </Report>
  );
}

function Report(props: {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <Sheet title={props.title} onClose={props.onClose}>
      <div class="stack">
        {props.children}
        <button class="button" onClick={props.onClose}>
          OK
        </button>
      </div>
    </Sheet>
  );
}

function Names({ paths }: { paths: string[] }): JSX.Element {
  return (
    <p class="change-names mono small">
      {paths.slice(0, NAMED_FILES).map(printable).join(", ")}
      {paths.length > NAMED_FILES && ` and ${paths.length - NAMED_FILES} more`}
    </p>
  );
}
