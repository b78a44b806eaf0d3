/** Chooses a directory on a machine, as for a new session. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Files } from "../../client/files/requests";
import type { Entry } from "../../client/files/messages";
import { Place } from "./page-parts";
import { Directory, useListing } from "./lists/Directory";

interface Props {
  files: Files;
  start?: string;
  onPick: (path: string) => void;
}

export default function DirectoryPicker({ files, start, onPick }: Props): JSX.Element {
  const [path, setPath] = useState(start || "~");
  return <Level key={path} files={files} path={path} onEnter={setPath} onPick={onPick} />;
}

const isFolder = ({ kind, name }: Entry): boolean => kind === "dir" && !name.startsWith(".");

function Level(props: Props & { path: string; onEnter: (path: string) => void }): JSX.Element {
  const browsing = useListing({ files: props.files }, props.path);
  const { listing } = browsing;
  // Directories are listed first, so nothing is of use after the first file.
  const more = listing?.entries.at(-1)?.kind === "dir" ? browsing.more : () => {};
  return (
    <div class="directory-picker">
      <p class="list-head">
        <Place path={listing?.path ?? props.path} />
      </p>
      <Directory browsing={{ ...browsing, more }} filter={isFolder} onOpen={props.onEnter} />
      {browsing.error && !listing ? (
        <button type="button" class="button" onClick={() => props.onEnter("~")}>
          Go to the home folder
        </button>
      ) : (
        <button
          type="button"
          class="button primary"
          disabled={!listing}
          onClick={() => listing && props.onPick(listing.path)}
        >
          Use this folder
        </button>
      )}
    </div>
  );
}
