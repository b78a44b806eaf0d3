/** The way back to unsaved edits, also to one whose file has been deleted or renamed. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { baseName, directoryOf, printable } from "../../../model/paths/names";
import { Sheet } from "../../../ui/Sheet";
import { Banner, TextButton } from "../../../ui/viewers/controls";
import { DirectoryLabel, usePage } from "../page-parts";
import { editedPaths } from "./stored-edit";

/** A banner for the machine's unsaved edits, or for those `under` a directory, if there are any. */
export function UnsavedEdits({ under = "" }: { under?: string }): JSX.Element | null {
  const { reader } = usePage();
  const [isListed, setListed] = useState(false);
  const paths = editedPaths(reader.session.machine.id).filter((path) =>
    path.startsWith(`${under}/`),
  );
  const open = (path: string): void => {
    setListed(false);
    reader.open({ kind: "edit", path });
  };
  const [first, second] = paths;
  if (!first) return null;
  if (!second) {
    return (
      <Banner text={`You have an unsaved edit of ${printable(baseName(first))}.`}>
        <TextButton onClick={() => open(first)}>Open it</TextButton>
      </Banner>
    );
  }
  return (
    <>
      <Banner text={`You have unsaved edits of ${paths.length} files.`}>
        <TextButton onClick={() => setListed(true)}>Show them</TextButton>
      </Banner>
      {isListed && (
        <Sheet title="Unsaved edits" onClose={() => setListed(false)}>
          <div class="menu">
            {paths.map((path) => (
              <button key={path} class="row" onClick={() => open(path)}>
                <span class="grow">
                  <span class="clip">{printable(baseName(path))}</span>
                  <DirectoryLabel path={directoryOf(path)} />
                </span>
              </button>
            ))}
          </div>
        </Sheet>
      )}
    </>
  );
}
