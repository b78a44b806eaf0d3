/** The page on which a text file is edited. */

import type { JSX } from "preact";
import { FilePage } from "../file/FilePage";
import type { EditPageEntry } from "../page-stack";

/** Shows the file at the page's line. */
export function EditPage({ page: { path, line } }: { page: EditPageEntry }): JSX.Element {
  return <FilePage page={{ kind: "file", path, position: line ? { line } : undefined }} />;
}
