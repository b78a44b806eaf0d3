/** What the Changes page lists for a daemon that lacks the capability `review`. */

import type { JSX } from "preact";
import { Icon } from "../../../../ui/Icon";
import { WireError } from "../../../../protocol/errors";
import { requestWithRetry } from "../../../../client/files/requests";
import type { Area, ChangedFile } from "../../../../protocol/messages";
import { baseName, directoryOf, joinPath } from "../../../../model/paths/names";
import { Banner, EmptyState, Loading, ToolButton } from "../../../../ui/viewers/controls";
import { ErrorState, usePage } from "../../page-parts";
import { useTask } from "../../../../ui/viewers/hooks";
import { FileRow, List } from "../../lists/List";

const AREAS: [Area, string][] = [
  ["staged", "Staged"],
  ["unstaged", "Not staged"],
  ["untracked", "Untracked"],
];

/** Lists the changed files, grouped as `git status` does. Each opens its diff. */
export function PlainChanges(): JSX.Element {
  const { reader } = usePage();
  const { value, error, rerun } = useTask(
    (abort) => requestWithRetry(reader.scope, { type: "changes" }, abort),
    [],
  );
  if (error instanceof WireError && error.code === "not_found") {
    return <EmptyState icon="branch" title="No repository here" text={error.message} />;
  }
  if (!value) return error ? <ErrorState error={error} onRetry={rerun} /> : <Loading />;

  const { root, branch, files, truncated } = value;
  const items = AREAS.flatMap(([area, title]) => {
    const within = files.filter((file) => file.area === area);
    return within.length > 0 ? [`${title} · ${within.length}`, ...within] : [];
  });
  const renderItem = (file: string | ChangedFile): JSX.Element => {
    if (typeof file === "string") return <h3 class="list-group">{file}</h3>;
    // Git lists a repository within this one as a directory.
    const nested = file.path.endsWith("/");
    const path = file.path.replace(/\/$/, "");
    return (
      <FileRow
        icon={nested ? "folder" : "file"}
        name={baseName(path)}
        directory={
          file.from ? `${file.from} → ${path}` : path.includes("/") ? directoryOf(path) : undefined
        }
        onClick={() =>
          reader.open(
            nested
              ? { kind: "directory", path: joinPath(root, path) }
              : { kind: "diff", root, file },
          )
        }
      >
        <span class={`status-${file.status}`}>{file.status}</span>
      </FileRow>
    );
  };
  return (
    <>
      <div class="list-head">
        <Icon name="branch" size={18} />
        <span class="grow clip">
          {baseName(root)} · {branch || "detached HEAD"}
        </span>
        <ToolButton icon="restart" label="Refresh" onClick={rerun} />
      </div>
      <Banner text="Upgrade Transom on the machine to review commits, comment and commit here." />
      {truncated && <Banner text="More files have changed than can be listed." />}
      {files.length > 0 ? (
        <List items={items} renderItem={renderItem} />
      ) : (
        <EmptyState icon="check" title="No changes" text="Everything is committed." />
      )}
    </>
  );
}
