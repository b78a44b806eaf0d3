/** The top of the Changes page: what is compared, the totals, and where to go if nothing differs. */

import type { JSX } from "preact";
import { summaryOf } from "../../../client/files/review";
import { formatCount, printable } from "../../../model/paths/names";
import { Icon } from "../../../ui/Icon";
import { revealInProse } from "../../../ui/viewers/content/invisible";
import { Banner, EmptyState, TextButton } from "../../../ui/viewers/controls";
import { useTask } from "../../../ui/viewers/hooks";
import { usePage } from "../page-parts";
import { useChanges } from "./actions";
import type { Summary } from "./change-list";
import { Choice, describeCommit, useRepository } from "./Chooser";
import { Counts, useCanStage } from "./FileHeader";
import { type StagingVerb, allFor } from "./staging";

/** It scrolls away with the files, to leave them the room. */
export function Overview({ summary }: { summary: Summary }): JSX.Element {
  const actions = useChanges();
  const { commit, operation, total, truncated } = summary;
  const entries = actions.list.files.value.map((file) => file.entry.value);
  const isComplete = actions.list.isComplete.value;
  const sum = (count: "added" | "removed"): number =>
    entries.reduce((lines, entry) => lines + (entry[count] ?? 0), 0);
  const canStage = useCanStage() && isComplete;
  const forAll = (verb: StagingVerb, label: string): JSX.Element | false => {
    const chosen = canStage ? allFor(verb, entries) : [];
    return (
      chosen.length > 0 && (
        <TextButton onClick={() => actions.changeIndex(verb, chosen)}>{label}</TextButton>
      )
    );
  };
  const [title, detail] = describe(summary);
  return (
    <div class="change-overview">
      <button
        class="row change-compared"
        aria-haspopup="dialog"
        onClick={() => actions.showChooser()}
      >
        <span class="grow">
          <b>{printable(title)}</b> <span class="facts clip">{printable(detail)}</span>
        </span>
        <Icon name="chevronDown" />
      </button>
      {commit?.body && <p class="change-message">{revealInProse(commit.body.trim())}</p>}
      {operation && (
        <Banner
          text={`A ${operation} is in progress. Finish it in the terminal before you stage or commit here.`}
        />
      )}
      {truncated && <Banner text={describeCut(summary)} />}
      {total > 0 && (
        <div class="change-totals">
          <p class="grow">
            {formatCount(actions.list.count.value, "file")}{" "}
            {isComplete && <Counts added={sum("added")} removed={sum("removed")} />}
          </p>
          {forAll("unstage", "Unstage all")}
          {forAll("stage", "Stage all")}
          {summary.base && isComplete && <Uncommitted summary={summary} />}
        </div>
      )}
      {total === 0 && <NothingDiffers summary={summary} />}
    </div>
  );
}

function describe({ commit, branch, base, ahead = 0 }: Summary): [title: string, detail: string] {
  if (commit) return [commit.subject, describeCommit(commit)];
  if (base) return [`${branch || "HEAD"} against ${base}`, formatCount(ahead, "commit")];
  return ["Working tree", branch ? `On branch ${branch}` : "Detached HEAD"];
}

function describeCut({ total, commit, base, staged }: Summary): string {
  const listed = `Only ${formatCount(total, "file")} are listed.`;
  // The daemon withholds the digest that a commit needs if it has left a staged file out.
  const hidesStaged = !commit && !base && staged === undefined;
  return hidesStaged ? `${listed} More than that are staged, so commit in the terminal.` : listed;
}

/** A branch has only what is committed, so its reviewer is told if there is more. */
function Uncommitted({ summary }: { summary: Summary }): JSX.Element | null {
  const { files } = usePage().reader.scope;
  const actions = useChanges();
  const comparison = { kind: "working" } as const;
  const { value } = useTask(
    (abort) => summaryOf(files, { root: summary.root, comparison }, abort),
    [summary],
  );
  if (!value?.total) return null;
  return <TextButton onClick={() => actions.choose(comparison)}>Uncommitted work</TextButton>;
}

/** An agent has often committed its work already, so this leads on to the commits. */
function NothingDiffers({ summary }: { summary: Summary }): JSX.Element {
  const { files } = usePage().reader.scope;
  const actions = useChanges();
  const { root, commit, base } = summary;
  const isWorking = !commit && !base;
  const repository = useRepository(root, [summary]);
  // This fails where there is no base, and the branch is then not offered.
  const branch = useTask(
    async (abort) =>
      isWorking ? summaryOf(files, { root, comparison: { kind: "branch" } }, abort) : undefined,
    [summary],
  );
  const last = repository.value?.commits[0];
  const hasNoCommits = repository.value && !last;
  const text = hasNoCommits
    ? "There are no commits yet."
    : isWorking && last
      ? "Everything is committed."
      : undefined;
  return (
    <EmptyState icon="check" title="No changes" text={text}>
      {last && last.id !== commit?.id && (
        <Choice
          icon="history"
          title="Review the last commit"
          detail={last.subject}
          onClick={() => actions.choose({ kind: "commit", commit: last.id })}
        />
      )}
      {branch.value?.ahead ? (
        <Choice
          icon="branch"
          title="Review the branch"
          detail={describe(branch.value).join(" · ")}
          onClick={() => actions.choose({ kind: "branch" })}
        />
      ) : null}
    </EmptyState>
  );
}
