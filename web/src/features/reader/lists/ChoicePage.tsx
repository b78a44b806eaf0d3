/** The two pages that ask before they open something. */

import type { JSX } from "preact";
import { copyText } from "../../../ui/toast";
import { baseName, directoryOf } from "../../../model/paths/names";
import * as limits from "../../../protocol/generated/limits";
import { Banner, EmptyState } from "../../../ui/viewers/controls";
import { Header, usePage } from "../page-parts";
import { type Page, pageOf } from "../page-stack";
import { FileRow, List } from "./List";

const DOUBTS = {
  incomplete: "The search of the project ran out of time, so there may be others of this name.",
  missing:
    "There is no such file where git ran. It may have been deleted. The name fits elsewhere:",
};

/** Lets the user choose among the files that a name may mean. */
export function ChoicePage(page: Page & { kind: "choice" }): JSX.Element {
  const { name, matches, position, doubt } = page;
  const { reader } = usePage();
  // What the paths share says nothing about which is which.
  let shared = directoryOf(matches[0]?.path ?? "");
  while (shared !== "/" && !matches.every(({ path }) => path.startsWith(`${shared}/`))) {
    shared = directoryOf(shared);
  }
  const base = directoryOf(shared).replace(/\/$/, "");
  return (
    <>
      <Header title={`Which ${baseName(name)}?`} directory={base || "/"} />
      {doubt && <Banner text={DOUBTS[doubt]} />}
      <List
        items={matches}
        renderItem={(match) => (
          <FileRow
            icon={match.kind === "dir" ? "folder" : "file"}
            name={baseName(match.path)}
            directory={directoryOf(match.path).slice(base.length + 1)}
            onClick={() => reader.open(pageOf(match, position))}
          />
        )}
      />
      {matches.length >= limits.MATCHES_PER_PATH && (
        <p class="list-foot">Only the likeliest {matches.length} are listed.</p>
      )}
    </>
  );
}

/** Shows a labelled link's real address before it is opened. */
export function LinkPage({ url }: Page & { kind: "link" }): JSX.Element {
  const { reader } = usePage();
  const { host, href } = new URL(url);
  return (
    <>
      <Header title="Open this link?" />
      <EmptyState
        icon="share"
        title={host}
        text={href.length > 400 ? `${href.slice(0, 400)}…` : href}
      >
        <div class="actions">
          <button class="button" onClick={() => copyText(href)}>
            Copy
          </button>
          <a
            class="button primary"
            href={href}
            target="_blank"
            rel="noopener noreferrer"
            onClick={() => reader.pages.back()}
          >
            Open
          </a>
        </div>
      </EmptyState>
    </>
  );
}
