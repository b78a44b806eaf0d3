/**
 * Which viewer shows which file. A new viewer gets a folder here, an export in index.tsx, and a
 * row in `FILE_TYPES`. Text that matches no row is shown by the code viewer.
 */

import type { FunctionComponent } from "preact";
import { extensionOf } from "../../model/paths/names";
import { IMAGE_READ } from "../../protocol/generated/limits";
import {
  ImageViewer,
  JsonViewer,
  MarkdownViewer,
  MediaViewer,
  NotebookViewer,
  PdfViewer,
  SvgViewer,
  TableViewer,
} from ".";
import type { BlobViewerProps, TextViewerProps } from "./props";

/** Text that has a rendered form. The user can switch between that and the source. */
export interface TextType {
  extensions: string[];
  Viewer: FunctionComponent<TextViewerProps>;
  /** On the button that switches to the rendered form. */
  label: string;
  /** A larger file is shown only as source. */
  maxBytes: number;
  /** A link can lead to one of its headings. */
  hasSections?: boolean;
}

type FileFacts = { kind: string; mime: string; path: string };

/** A file that is fetched whole and shown from its bytes. */
export interface BlobType {
  /** Tests what the daemon found out from the file's content. */
  matches: (file: FileFacts) => boolean;
  /** These only say how to begin loading. `matches` chooses the viewer. */
  usualExtensions: string[];
  /** The file can begin with plain text, so the daemon is asked for its type before it is read. */
  mayPassForText?: boolean;
  Viewer: FunctionComponent<BlobViewerProps>;
  /** As in "A large PDF". */
  label: string;
  /** A larger file is fetched only after a tap. */
  maxBytes: number;
}

const MIB = 1 << 20;
const MEDIA = "webm mp4 m4v mov mkv ogv wav mp3 ogg oga opus m4a aac flac weba".split(" ");

const FILE_TYPES: (TextType | BlobType)[] = [
  {
    Viewer: MarkdownViewer,
    extensions: ["md", "markdown", "mdx"],
    label: "Preview",
    maxBytes: MIB,
    hasSections: true,
  },
  { Viewer: TableViewer, extensions: ["csv", "tsv"], label: "Table", maxBytes: Infinity },
  {
    Viewer: JsonViewer,
    extensions: ["json", "jsonc", "geojson", "har", "sarif", "webmanifest"],
    label: "Formatted",
    maxBytes: 8 * MIB,
  },
  { Viewer: JsonViewer, extensions: ["jsonl", "ndjson"], label: "Formatted", maxBytes: Infinity },
  {
    Viewer: NotebookViewer,
    extensions: ["ipynb"],
    label: "Notebook",
    maxBytes: 8 * MIB,
    hasSections: true,
  },
  { Viewer: SvgViewer, extensions: ["svg"], label: "Picture", maxBytes: 8 * MIB },
  {
    Viewer: PdfViewer,
    matches: ({ mime }) => mime === "application/pdf",
    usualExtensions: ["pdf"],
    mayPassForText: true,
    label: "PDF",
    maxBytes: 16 * MIB,
  },
  {
    Viewer: ImageViewer,
    matches: ({ kind }) => kind === "image",
    usualExtensions: ["png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "ico"],
    label: "image",
    maxBytes: IMAGE_READ,
  },
  {
    Viewer: MediaViewer,
    // The daemon doesn't know every brand of MP4, nor every first frame of an MP3.
    matches: ({ kind, mime, path }) =>
      /^(?:video|audio)\//.test(mime) || (kind === "binary" && MEDIA.includes(extensionOf(path))),
    usualExtensions: MEDIA,
    label: "recording",
    maxBytes: 16 * MIB,
  },
];

const TEXT_TYPES = FILE_TYPES.filter((type) => "extensions" in type);
const BLOB_TYPES = FILE_TYPES.filter((type) => "matches" in type);

/** The rendered form of a text file, by its name. */
export function textTypeOf(path: string): TextType | undefined {
  return TEXT_TYPES.find(({ extensions }) => extensions.includes(extensionOf(path)));
}

/** The viewer for a file's bytes, by its content. */
export function blobTypeOf(file: FileFacts): BlobType | undefined {
  return BLOB_TYPES.find(({ matches }) => matches(file));
}

/** What a file's name suggests, for use until its content is known. */
export function likelyBlobTypeOf(path: string): BlobType | undefined {
  return BLOB_TYPES.find(({ usualExtensions }) => usualExtensions.includes(extensionOf(path)));
}
