/** The sheet around the key bar's editor, whose code is fetched when the sheet first opens. */

import type { JSX } from "preact";
import { Sheet } from "../../ui/Sheet";
import { lazy } from "../../ui/lazy";

const KeyBarEditor = lazy(async () => (await import("./KeyBarEditor")).KeyBarEditor);

/** Opens from the panel of more keys, and from Settings. */
export function KeyBarSheet({ onClose }: { onClose: () => void }): JSX.Element {
  return (
    <Sheet title="Key bar" onClose={onClose}>
      <KeyBarEditor />
    </Sheet>
  );
}
