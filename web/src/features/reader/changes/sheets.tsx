/** The Changes page's list of files, and its question before a staged version is lost. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { baseName, directoryOf, printable } from "../../../model/paths/names";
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
  const more = paths.length > NAMED_FILES ? ` and ${paths.length - NAMED_FILES} more` : "";
  return (
    <Confirm
      title={verb === "stage" ? "Replace what is staged?" : "Drop what is staged?"}
      verb={verb === "stage" ? "Replace" : "Drop"}
      onConfirm={onConfirm}
      onClose={onClose}
    >
      <p class="change-names mono small">
        {paths.slice(0, NAMED_FILES).map(printable).join(", ")}
        {more}
      </p>
      <p>
        The staged version differs from both the last commit and the working tree, so it would be
        lost. The working tree stays as it is.
      </p>
    </Confirm>
  );
}
