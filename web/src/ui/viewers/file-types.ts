/**
 * Which viewer shows which file. A new viewer gets a folder here, an export in index.tsx, and a
 * row in `FILE_TYPES`. Text that matches no row is shown by the code viewer.
 */

import type { FunctionComponent } from "preact";
import { extensionOf } from "../../model/paths/names";
import { IMAGE_READ } from "../../protocol/generated/limits";
import { ImageViewer, MarkdownViewer, PdfViewer, SvgViewer, TableViewer } from ".";
import type { BlobViewerProps, TextViewerProps } from "./props";

/** Text that has a rendered form. The user can switch between that and the source. */
export interface TextType {
  extensions: string[];
  Viewer: FunctionComponent<TextViewerProps>;
  /** On the button that switches to the rendered form. */
  label: string;
  /** A larger file is shown only as source. */
  maxBytes: number;
}

/** A file that is fetched whole and shown from its bytes. */
export interface BlobType {
  /** Tests what the daemon found out from the file's content. */
  matches: (file: { kind: string; mime: string }) => boolean;
  Viewer: FunctionComponent<BlobViewerProps>;
  /** As in "A large PDF". */
  label: string;
  /** A larger file is fetched only after a tap. */
  maxBytes: number;
}

const MIB = 1 << 20;

// prettier-ignore
const FILE_TYPES: (TextType | BlobType)[] = [
  { extensions: ["md", "markdown", "mdx"],             Viewer: MarkdownViewer, label: "Preview", maxBytes: MIB },
  { extensions: ["csv", "tsv"],                        Viewer: TableViewer,    label: "Table",   maxBytes: Infinity },
  { extensions: ["svg"],                               Viewer: SvgViewer,      label: "Picture", maxBytes: 8 * MIB },
  { matches: ({ mime }) => mime === "application/pdf", Viewer: PdfViewer,      label: "PDF",     maxBytes: 16 * MIB },
  { matches: ({ kind }) => kind === "image",           Viewer: ImageViewer,    label: "image",   maxBytes: IMAGE_READ },
];

/** The rendered form of a text file, by its name. */
export function textTypeOf(path: string): TextType | undefined {
  const extension = extensionOf(path);
  return FILE_TYPES.filter((type) => "extensions" in type).find(({ extensions }) =>
    extensions.includes(extension),
  );
}

/** The viewer for a file's bytes, by its content. */
export function blobTypeOf(file: { kind: string; mime: string }): BlobType | undefined {
  return FILE_TYPES.filter((type) => "matches" in type).find(({ matches }) => matches(file));
}
