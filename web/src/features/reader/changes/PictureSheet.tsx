/** A changed picture, large enough to see what has changed. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type BlobRead, textOf } from "../../../client/files/blobs";
import { baseName, extensionOf, printable } from "../../../model/paths/names";
import { Sheet } from "../../../ui/Sheet";
import { Loading } from "../../../ui/viewers/controls";
import { useTask } from "../../../ui/viewers/hooks";
import { ImageViewer, SvgViewer } from "../../../ui/viewers/image/ImageViewer";
import type { FileChange, PictureSide } from "./file-change";

const SIDES: PictureSide[] = ["Before", "After"];

interface Props {
  file: FileChange;
  first: PictureSide;
  onClose: () => void;
}

/** Shows one side at a time. The zoom stays when the side changes, so a difference stands out. */
export function PictureSheet({ file, first, onClose }: Props): JSX.Element {
  const [side, setSide] = useState(first);
  // A refresh may drop the file's own pictures while these are being looked at.
  const [pictures] = useState(() => new Map(file.pictures));
  const read = pictures.get(side);
  return (
    <Sheet title={printable(baseName(file.path))} onClose={onClose}>
      <div class="change-enlarged">
        <div class="list-tabs" role="tablist">
          {SIDES.filter((each) => pictures.has(each)).map((each) => (
            <button role="tab" aria-selected={each === side} onClick={() => setSide(each)}>
              {each}
            </button>
          ))}
        </div>
        {read &&
          (extensionOf(file.path) === "svg" ? (
            <Drawing read={read} name={side} />
          ) : (
            <ImageViewer blob={read.blob} fileName={side} />
          ))}
      </div>
    </Sheet>
  );
}

function Drawing({ read, name }: { read: BlobRead; name: string }): JSX.Element {
  const { value } = useTask(() => textOf(read), [read]);
  return value === undefined ? <Loading /> : <SvgViewer text={value} fileName={name} />;
}
