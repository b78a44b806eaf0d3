/** The foot of the working tree's changes: a commit's message, and how the commit is going. */

import { computed, effect } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type PendingCommit, commitIn } from "../../../model/commit";
import { baseName, formatCount, printable } from "../../../model/paths/names";
import { route, sessionUrl, visit } from "../../../platform/routes";
import { keepFocus } from "../../../ui/keep-focus";
import { newSessionSize } from "../../../ui/NewSessionSizer";
import { useAction } from "../../../ui/second-tap";
import { toast, toastError } from "../../../ui/toast";
import { TextButton } from "../../../ui/viewers/controls";
import { UnsavedEdits } from "../edit/UnsavedEdits";
import { usePage } from "../page-parts";
import "./commit.css";

interface Props {
  root: string;
  /** The digest from `comparing`. */
  staged: string;
  stagedCount: number;
  /** The staged files that have changed again, as one has that was corrected after staging. */
  stagedInPart: string[];
  /** What git is in the middle of, such as a merge. */
  operation?: string;
  /** The list has arrived. `staged` comes first, and covers files that are still to be shown. */
  isListed: boolean;
  /** Called when a try has ended. Even one that failed may have changed files, through a hook. */
  onDone(): void;
}

/** Mount it even while nothing is staged: it then draws only a commit that is under way or failed. */
export function CommitBar(props: Props): JSX.Element | null {
  const { root, staged, stagedCount, stagedInPart, operation, isListed } = props;
  const { reader } = usePage();
  const { machine, id } = reader.session;
  const commit = commitIn(machine, root);
  const latest = useRef(props);
  latest.current = props;
  useLayoutEffect(() => {
    announce(commit);
    const isRunning = computed(() => commit.isRunning);
    let wasRunning = false;
    return isRunning.subscribe((runs) => {
      if (wasRunning && !runs) latest.current.onDone();
      wasRunning = runs;
    });
  }, [commit]);

  if (commit.isRunning) return <Progress commit={commit} />;
  if (stagedCount === 0 && !commit.failure) return null;
  const obstacle = operation
    ? `A ${operation} is in progress. Finish it in the terminal.`
    : reader.supports("write") === false && "Upgrade Transom on the machine to commit here.";
  const isCounted = isListed && stagedCount > 0;
  const canCommit = !obstacle && isCounted && commit.message.trim() !== "";
  const start = (): void => void (canCommit && commit.start(staged, id, newSessionSize()));
  return (
    <div class="commit-bar">
      <UnsavedEdits under={root} />
      <Failure commit={commit} />
      {obstacle && !commit.failure && <p class="small muted">{obstacle}</p>}
      {!obstacle && <LeftOut paths={stagedInPart} />}
      {commit.isUnstored && commit.message && (
        <p class="small error" role="status">
          The browser can’t store this message, so a reload would lose it.
        </p>
      )}
      <div class="with-button">
        <textarea
          class="field"
          rows={1}
          aria-label="Commit message"
          placeholder="Commit message"
          value={commit.message}
          onInput={(event) => commit.type(event.currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) start();
          }}
        />
        <button
          class="button primary"
          disabled={!canCommit}
          onMouseDown={keepFocus}
          onClick={start}
        >
          Commit {isCounted && formatCount(stagedCount, "file")}
        </button>
      </div>
    </div>
  );
}

function LeftOut({ paths }: { paths: string[] }): JSX.Element | null {
  const [first, second] = paths;
  if (!first) return null;
  const files = second ? formatCount(paths.length, "staged file") : printable(baseName(first));
  return <p class="small muted">Later changes to {files} are not staged, and will be left out.</p>;
}

function Progress({ commit }: { commit: PendingCommit }): JSX.Element {
  const { online } = usePage().reader.session.machine;
  const stop = useAction(() => commit.stop(), toastError);
  const isAsking = online && commit.isAsking;
  return (
    <div class="commit-bar">
      <Output lines={commit.output.value} />
      <div class="commit-status">
        {!isAsking && <span class="spinner" />}
        <p class="grow" role="status">
          {isAsking
            ? "Git is waiting for you."
            : online
              ? "Committing…"
              : "Waiting for the connection…"}
        </p>
        {commit.session && online && <TextButton onClick={stop.run}>Stop</TextButton>}
        <TerminalButton commit={commit} />
      </div>
    </div>
  );
}

function Failure({ commit }: { commit: PendingCommit }): JSX.Element | null {
  const { failure } = commit;
  if (!failure) return null;
  return (
    <>
      <Output lines={failure.output ?? []} />
      <div class="commit-status">
        <p class="grow error" role="alert">
          {failure.reason}
        </p>
        <TerminalButton commit={commit} />
        <TextButton onClick={() => commit.dismissFailure()}>OK</TextButton>
      </div>
    </>
  );
}

function Output({ lines }: { lines: string[] }): JSX.Element | null {
  const text = lines.join("\n");
  if (!text) return null;
  return (
    <pre class="commit-output" role="log" aria-label="Git’s output" tabIndex={0}>
      {text}
    </pre>
  );
}

/** Shows the commit's session. Back returns from there, and so does the end of the commit. */
function TerminalButton({ commit }: { commit: PendingCommit }): JSX.Element | null {
  const { machine } = usePage().reader.session;
  const { session } = commit;
  if (!session) return null;
  const show = (): void => {
    visit(sessionUrl(machine.id, session));
    if (!commit.isRunning) return;
    const terminal = route.peek();
    const stop = effect(() => {
      if (route.value === terminal && commit.isRunning) return;
      stop();
      if (route.peek() === terminal) history.back();
    });
  };
  if (!commit.isAsking) return <TextButton onClick={show}>Terminal</TextButton>;
  return (
    <button class="button primary" onClick={show}>
      Answer
    </button>
  );
}

const announced = new WeakSet<PendingCommit>();

/** From now on says when a commit has been made, whichever page is shown by then. */
function announce(commit: PendingCommit): void {
  if (announced.has(commit)) return;
  announced.add(commit);
  commit.made.subscribe((made) => made && toast(made.id ? `Committed ${made.id}` : "Committed"));
}
