/** The list of a document's headings. */

import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { Sheet } from "../../Sheet";
import { useCloseOnBack } from "../close-on-back";
import { headingsOf, titleOf } from "./sections";

const MAX_HEADINGS = 2000;
/** A heading this near the top of the view, in pixels, is the one being read. */
const NEAR_TOP = 48;

interface Props {
  article: HTMLElement;
  onChoose: (heading: HTMLElement) => void;
  onClose: () => void;
}

/** A sheet that opens at the section in view. */
export function Outline({ article, onChoose, onClose }: Props): JSX.Element {
  useCloseOnBack(onClose);
  const all = useMemo(() => headingsOf(article), []);
  const headings = all.slice(0, MAX_HEADINGS);
  const line = (article.parentElement?.getBoundingClientRect().top ?? 0) + NEAR_TOP;
  const current = headings.findLast(
    (it) => !it.closest("details:not([open])") && it.getBoundingClientRect().top < line,
  );
  const highest = Math.min(...headings.map(levelOf));
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <Sheet title="Outline" onClose={onClose}>
      <nav ref={list} class="menu outline">
        {headings.map((heading) => (
          <button
            class="row"
            style={{ "--level": levelOf(heading) - highest }}
            aria-current={heading === current}
            onClick={() => onChoose(heading)}
          >
            {titleOf(heading) || "Untitled"}
          </button>
        ))}
      </nav>
      {all.length > MAX_HEADINGS && (
        <p class="small muted">Only the first {MAX_HEADINGS} headings are listed.</p>
      )}
    </Sheet>
  );
}

const levelOf = (heading: HTMLElement): number => Number(heading.tagName[1]);
