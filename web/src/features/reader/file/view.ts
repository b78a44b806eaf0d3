/** Remembers how a file is being looked at, for when its page is left or the app is reloaded. */

import type { FilePageEntry, FileView } from "../page-stack";
import type { Reader } from "../reader";

/** What carries over to the next page of the same file. It outlives a session's reader. */
const lasting = new WeakMap<object, Map<string, FileView>>();

/** The page's view. A new page starts with the encoding and Follow that the file was left with. */
export function viewOf(reader: Reader, page: FilePageEntry): FileView {
  const left = lasting.get(reader.session.machine)?.get(page.path);
  return (page.view ??= { reading: left?.reading, following: left?.following && !page.position });
}

/** Changes the page's view. */
export function updateView(reader: Reader, page: FilePageEntry, changes: FileView): void {
  const { following, reading } = Object.assign(viewOf(reader, page), changes);
  const { machine } = reader.session;
  const byPath = lasting.get(machine) ?? new Map<string, FileView>();
  lasting.set(
    machine,
    byPath.set(page.path, { following, reading: { charset: reading?.charset } }),
  );
  reader.pages.save();
}
