/** The page that fetches and shows the changes to one file of `PlainChanges`. */

import type { JSX } from "preact";
import { readBlob, textOf } from "../../../../client/files/blobs";
import * as limits from "../../../../protocol/generated/limits";
import type { ChangedFile } from "../../../../protocol/messages";
import { readQueueOf } from "../../../../client/files/reads";
import { baseName, directoryOf, joinPath } from "../../../../model/paths/names";
import { Banner, Loading, ToolButton } from "../../../../ui/viewers/controls";
// Not from the index, which would fetch the viewer only after this page's own code.
import { DiffViewer } from "../../../../ui/viewers/diff/DiffViewer";
import { useTask } from "../../../../ui/viewers/hooks";
import { ErrorState, Header, usePage } from "../../page-parts";

/** `file` is a change in the repository at `root`. */
export function DiffPage({ root, file }: { root: string; file: ChangedFile }): JSX.Element {
  const { reader } = usePage();
  const { files, id } = reader.scope;
  const path = joinPath(root, file.path);
  const { value, error, rerun } = useTask(async (abort) => {
    const read = await readBlob(
      readQueueOf(files),
      { type: "diff", id, path, area: file.area },
      abort,
    );
    return { diff: await textOf(read), truncated: read.eof.truncated };
  }, []);
  const openFile = (line = 1): void =>
    reader.open({ kind: "file", path, position: line > 1 ? { line } : undefined });
  return (
    <>
      <Header title={baseName(path)} directory={directoryOf(path)}>
        <ToolButton icon="restart" label="Refresh" onClick={rerun} />
      </Header>
      {value?.truncated && (
        <Banner
          failed
          text={`This diff is too long. Only its first ${limits.TEXT_READ >> 20} MiB are shown.`}
        />
      )}
      <DiffViewer
        diff={value?.diff}
        placeholder={
          error === undefined ? <Loading /> : <ErrorState error={error} onRetry={rerun} />
        }
        fileName={path}
        onOpenFile={file.status === "deleted" ? undefined : openFile}
      />
    </>
  );
}
