/** The props that viewers have in common. */

import type { ComponentChildren } from "preact";
import type { LocalLinks } from "./markdown/local-links";
import type { TextSource } from "./text/source";

/** The props of a viewer that shows text, in whatever form. */
export interface TextViewerProps {
  /** The text itself, or a source of text that is still arriving or too large to hold. */
  text: string | TextSource;
  /** A name or a path. It chooses the syntax colours of code, and labels a picture. */
  fileName?: string;
  /** Buttons to put at the start of the toolbar. */
  tools?: ComponentChildren;
  /** Opens and loads the files that the text refers to. Without it they are shown as plain text. */
  links?: LocalLinks;
  /** The section of a document to open at: what follows the `#` of a link. */
  anchor?: string;
}

/** The props of a viewer that shows a file's bytes. */
export interface BlobViewerProps {
  blob: Blob;
  fileName?: string;
  /** Shown instead of the content if this browser can't run the viewer. */
  downloadButton?: ComponentChildren;
}

/** For the viewers that can be a part of other content, such as a card. */
export interface InlineProps {
  /** Makes the viewer as tall as its text, with no toolbar and no vertical scrolling of its own. */
  inline?: boolean;
}
