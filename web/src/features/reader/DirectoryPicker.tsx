/** Chooses a directory on a machine, as for a new session. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { FileChannel } from "../../client/files/channel";
import type { ListingEntry } from "../../protocol/messages";
import { DirectoryLabel } from "./page-parts";
import { Directory, useListing } from "./lists/Directory";

interface Props {
  files: FileChannel;
  start?: string;
  onPick: (path: string) => void;
}

/** Browses from `start`, or from the home directory. */
export default function DirectoryPicker({ files, start, onPick }: Props): JSX.Element {
  const [path, setPath] = useState(start || "~");
  return <OneDirectory key={path} files={files} path={path} onEnter={setPath} onPick={onPick} />;
}

const isFolder = ({ kind, name }: ListingEntry): boolean => kind === "dir" && !name.startsWith(".");

function OneDirectory(
  props: Props & { path: string; onEnter: (path: string) => void },
): JSX.Element {
  const state = useListing({ files: props.files }, props.path);
  const { listing } = state;
  // Directories are listed first, so nothing is of use after the first file.
  const more = listing?.entries.at(-1)?.kind === "dir" ? state.more : () => {};
  return (
    <div class="directory-picker">
      <p class="list-head">
        <DirectoryLabel path={listing?.path ?? props.path} />
      </p>
      <Directory state={{ ...state, more }} filter={isFolder} onOpen={props.onEnter} />
      {state.error && !listing ? (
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
