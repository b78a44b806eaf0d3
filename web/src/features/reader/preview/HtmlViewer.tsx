/** An HTML file of the machine, rendered as a preview of its folder. */

import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { readQueueOf } from "../../../client/files/reads";
import { baseName } from "../../../model/paths/names";
import { Folder } from "../../../model/preview/folder";
import { usePage } from "../page-parts";
import { PreviewView } from "./PreviewView";

interface Props {
  /** Absolute, with symlinks resolved. */
  path: string;
  tools: ComponentChildren;
  onNoOrigin?: () => void;
}

/** Shows one file for its whole life, so give it a `key`. */
export function HtmlViewer({ path, tools, onNoOrigin }: Props): JSX.Element {
  const { machine } = usePage().reader.session;
  const folder = useMemo(() => new Folder(machine.id, readQueueOf(machine.files), path), []);
  const first = `/${encodeURIComponent(baseName(path))}`;
  return (
    <PreviewView
      site={folder}
      path={first}
      tools={tools}
      onNoOrigin={onNoOrigin}
      middle={(shown) => <span class="toolbar-fact clip">{shown !== first && shown.slice(1)}</span>}
    />
  );
}
