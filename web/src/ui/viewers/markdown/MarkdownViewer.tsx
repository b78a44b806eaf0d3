/** Markdown, rendered. */

import type { JSX } from "preact";
import { DocumentViewer } from "../document/DocumentViewer";
import type { InlineProps, TextViewerProps } from "../props";
import { markdownToHtml } from "./parse";
import { sanitise } from "./sanitise";

const render = (text: string): DocumentFragment => sanitise(markdownToHtml(text));

/** Renders the text once all of it has arrived, and again if `text` or `links` changes. */
export function MarkdownViewer(props: TextViewerProps & InlineProps): JSX.Element {
  return <DocumentViewer {...props} render={render} />;
}
