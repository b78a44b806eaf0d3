/** Ties a search to an editor: marks its matches, and keeps it up with the text. */

import { effect, untracked } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { isCounted } from "../text/buffer";
import { literalPattern, searcherOf } from "../text/local-search";
import { LAST_PAGE, type PageRange, TextSearch } from "../text/search";
import type { TextSource } from "../text/source";
import type { SourceEditor } from "./source-editor";

/** Text that streams in is searched again at this pace, if it is searched in the browser. */
const REFRESH_MS = 300;

/** A search of `source`, for as long as there is an `editor` to show it in. */
export function useSearch(source: TextSource, editor?: SourceEditor): TextSearch | undefined {
  const search = useMemo(() => editor && createSearch(source, editor), [source, editor]);
  useLayoutEffect(() => {
    if (!search || !editor) return;
    const stops = [markMatches(search, editor), ...keepUp(search, source)];
    return () => {
      stops.forEach((stop) => stop());
      search.cancel();
      editor.markMatches(undefined, false);
    };
  }, [search]);
  return search;
}

/** The results to begin with: those from the top of the view on, or in a log, those up to it. */
export function rangeAtReader({ pager, openAt }: TextSource, editor: SourceEditor): PageRange {
  if (pager?.following.peek()) return { follow: true };
  const { top, bottom } = editor.linesInView();
  if (!isCounted(top) && pager?.searcher) return LAST_PAGE;
  return openAt === "end" ? { before: bottom + 1 } : { after: top - 1 };
}

function createSearch({ buffer, pager }: TextSource, editor: SourceEditor): TextSearch {
  const search: TextSearch = new TextSearch(
    () => pager?.searcher ?? searcherOf(buffer),
    (found, cause) => {
      // Jumping to another part of the file would end following, which nobody has asked for.
      const wouldLeave = cause === "typing" && pager?.following.peek() && !editor.holds(found);
      if (search.view.peek() === "text" && !wouldLeave) editor.goToMatch(found, cause === "back");
    },
  );
  return search;
}

function markMatches(search: TextSearch, editor: SourceEditor): () => void {
  return effect(() => {
    const request = search.request.value;
    const literal = request && !request.regex ? literalPattern(request) : undefined;
    const [lines, hasChosen] = [search.matches, search.current.value !== undefined];
    untracked(() => editor.markMatches(request && { lines, literal }, hasChosen));
  });
}

function keepUp(search: TextSearch, { pager, extent }: TextSource): (() => void)[] {
  if (!pager) return [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  return [
    pager.following.subscribe((following) => {
      if (following) search.refresh({ follow: true });
      else if (!search.isFollowing) return;
      // "None" has to cover a last line without a line feed too, which following leaves for later.
      else if (search.count.peek().total === 0) search.refresh({});
      else search.cancel();
    }),
    pager.loads.subscribe(() => search.refresh()),
    extent.subscribe(() => {
      if (pager.searcher) return;
      timer ??= setTimeout(() => {
        timer = undefined;
        search.refresh();
      }, REFRESH_MS);
    }),
    () => clearTimeout(timer),
  ];
}
