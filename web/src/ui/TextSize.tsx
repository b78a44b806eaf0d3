/** The terminal's text size, for those who don't pinch. */

import type { JSX } from "preact";
import { Icon } from "./Icon";
import { setTextSize, textSize } from "../platform/storage/preferences";

/** A row with buttons for smaller and larger text. */
export function TextSize(): JSX.Element {
  const size = textSize.value;
  return (
    <div class="row setting">
      <Icon name="text" />
      <span class="grow">Text size</span>
      <button class="icon-button" aria-label="Smaller text" onClick={() => setTextSize(size - 1)}>
        <Icon name="minus" />
      </button>
      <output aria-label="Text size">{size}</output>
      <button class="icon-button" aria-label="Larger text" onClick={() => setTextSize(size + 1)}>
        <Icon name="plus" />
      </button>
    </div>
  );
}
