/** The sheet that chooses what is compared, and in which repository. */

import type { JSX } from "preact";
import { requestWithRetry } from "../../../client/files/requests";
import { ago } from "../../../model/describe";
import { baseName, printable } from "../../../model/paths/names";
import { messageOf } from "../../../protocol/errors";
import type { CommitInfo, Comparison, RepositoryInfo } from "../../../protocol/messages";
import { Icon, type IconName } from "../../../ui/Icon";
import { Sheet } from "../../../ui/Sheet";
import { Banner, TextButton } from "../../../ui/viewers/controls";
import { type Task, useTask } from "../../../ui/viewers/hooks";
import { usePage } from "../page-parts";
import { useChanges } from "./actions";
import { Waiting } from "./Waiting";

interface Props {
  root?: string;
  current: Comparison;
  onClose: () => void;
}

/** Offers the working tree, the branch with any base, related repositories and recent commits. */
export function Chooser({ root, current, onClose }: Props): JSX.Element {
  const { reader } = usePage();
  const actions = useChanges();
  const { value, error, rerun } = useRepository(root);
  const chosenBase = current.kind === "branch" ? current.base : undefined;
  const base = actions.list.summary.value?.base ?? chosenBase;
  const named = value?.root ?? root;
  const choose = (comparison: Comparison, other = named): void => {
    onClose();
    // The page keeps its place and its diffs, which offline it couldn't get again.
    const isShown = other === named && JSON.stringify(comparison) === JSON.stringify(current);
    if (!isShown) actions.choose(comparison, other);
  };
  const { branch, branches = [], commits = [], related = [] } = value ?? {};
  return (
    <Sheet title={named ? `Compare in ${printable(baseName(named))}` : "Compare"} onClose={onClose}>
      <div class="menu change-choices">
        <Choice
          icon="edit"
          title="Working tree"
          detail="What isn't committed yet"
          isCurrent={current.kind === "working"}
          onClick={() => choose({ kind: "working" })}
        />
        {branches.length > 0 && (
          <>
            <Choice
              icon="branch"
              title={branch ? `Branch ${branch}` : "Detached HEAD"}
              detail={`All its commits since it left ${base ?? "its base"}`}
              isCurrent={current.kind === "branch"}
              onClick={() => choose({ kind: "branch", base: chosenBase })}
            />
            <label class="row change-base">
              Base
              <select
                class="field"
                value={chosenBase ?? ""}
                onChange={({ currentTarget }) =>
                  choose({ kind: "branch", base: currentTarget.value || undefined })
                }
              >
                <option value="">The default branch</option>
                {branches.map((name) => (
                  <option value={name}>{printable(name)}</option>
                ))}
              </select>
            </label>
          </>
        )}
        {related.length > 0 && <h3>Other repositories</h3>}
        {related.map(({ path, kind, branch }) => (
          <Choice
            icon="folder"
            title={baseName(path)}
            detail={[kind, branch, reader.shorten(path)].filter(Boolean).join(" · ")}
            onClick={() => choose({ kind: "working" }, path)}
          />
        ))}
        {commits.length > 0 && <h3>Commits</h3>}
        {commits.map((commit) => (
          <Choice
            icon="history"
            title={commit.subject}
            detail={describeCommit(commit)}
            isCurrent={current.kind === "commit" && current.commit === commit.id}
            onClick={() => choose({ kind: "commit", commit: commit.id })}
          />
        ))}
        {value?.commits.length === 0 && <p class="change-note">There are no commits yet.</p>}
        {!value && !error && <Waiting />}
        {error !== undefined && (
          <Banner failed text={messageOf(error)}>
            <TextButton onClick={rerun}>Try again</TextButton>
          </Banner>
        )}
      </div>
    </Sheet>
  );
}

interface ChoiceProps {
  icon: IconName;
  title: string;
  detail: string;
  isCurrent?: boolean;
  onClick: () => void;
}

/** A row that leads to a comparison. */
export function Choice({ icon, title, detail, isCurrent, onClick }: ChoiceProps): JSX.Element {
  return (
    <button class="row change-choice" aria-current={isCurrent} onClick={onClick}>
      <Icon name={icon} />
      <span class="grow">
        <span class="clip">{printable(title)}</span>{" "}
        <span class="facts clip">{printable(detail)}</span>
      </span>
      {isCurrent && <Icon name="check" />}
    </button>
  );
}

/** Asks for the commits, branches and relatives of `root`, or of the session's repository. */
export function useRepository(
  root: string | undefined,
  inputs: unknown[] = [],
): Task<RepositoryInfo> {
  const { scope } = usePage().reader;
  return useTask(
    (abort) => requestWithRetry(scope, { type: "describeRepository", root }, abort),
    [root, ...inputs],
  );
}

/** As in "1a2b3c4 · Ada · 5 min ago". */
export function describeCommit({ id, author, time }: CommitInfo): string {
  const age = ago(time, Date.now());
  return [id.slice(0, 7), author, age === "now" ? age : `${age} ago`].join(" · ");
}
