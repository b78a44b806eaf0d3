/** Says what a link would do, does it on a tap, and shows the result for each machine. */

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { sharingRelayWith } from "../../client/move-relay";
import { ADD_URL, HOME_URL, followLink, go, route } from "../../platform/routes";
import { messageOf } from "../../protocol/errors";
import * as limits from "../../protocol/generated/limits";
import type { LinkPart } from "../../protocol/link";
import { relayName } from "../../protocol/relay-origin";
import { Icon } from "../../ui/Icon";
import { listOf } from "../../model/list-of";
import { useAction } from "../../ui/second-tap";
import { toast, toastError } from "../../ui/toast";
import { LinkMachines, type Progress, conflictWith } from "./LinkMachines";
import { guessLabel } from "./pair";
import { applyPart, stepFor } from "./steps";

export { otherAppWarning, readLink } from "../../client/links";

interface Props {
  link: LinkPart[];
  /** What to know before pairing. */
  warning?: string;
  onGiveUp: () => void;
}

/** Acts only on a tap: link previews and scanner apps open links too, and would use them up. */
export function UseLink({ link, warning, onGiveUp }: Props): JSX.Element {
  const [label, setLabel] = useState(() => guessLabel(navigator.userAgent));
  const [progress, setProgress] = useState<ReadonlyMap<LinkPart, Progress>>(new Map());
  const isShown = useRef(true);
  useEffect(() => () => void (isShown.current = false), []);

  const rows = link.map((part) => ({ part, step: stepFor(part), progress: progress.get(part) }));
  const busy = rows.some((row) => row.progress?.kind === "working");
  const isDone = (row: (typeof rows)[number]): boolean =>
    row.progress?.kind === "paired" || row.progress?.kind === "moved";
  const left = rows.filter(
    (row) => !isDone(row) && (row.step.kind === "pair" || row.step.kind === "move"),
  );
  const conflicts = rows.filter(({ step }) => step.kind === "conflict");

  const action = useAction(async () => {
    // Without a machine, every route shows this page. It must outlast the first pairing.
    if (link.length > 1 && route.peek().page !== "pair" && route.peek().page !== "add") go(ADD_URL);
    const now = new Map(progress);
    const note = (part: LinkPart, news: Progress): void =>
      setProgress(new Map(now.set(part, news)));
    await Promise.all(
      left.map(async ({ part }) => {
        note(part, { kind: "working" });
        await applyPart(part, link, label.trim()).then(
          (used) => note(part, used),
          (error: unknown) => note(part, { kind: "failed", problem: messageOf(error) }),
        );
      }),
    );
    const failed = [...now.values()].some(({ kind }) => kind === "failed");
    if (failed && !isShown.current) toast("Not every machine of the link was paired.");
    if (failed || conflicts.length > 0) return;
    if (link.length > 1 || [...now.values()][0]?.kind === "moved") toast(summary(now));
    // This replaces the history entry that holds the secrets.
    if (isShown.current) go(HOME_URL);
  }, toastError);
  const submit = (event: Event): void => {
    event.preventDefault();
    action.run();
  };

  const sessions = (text: string, kind: string): JSX.Element => (
    <a class={`button ${kind}`} href={HOME_URL} onClick={followLink}>
      {text}
    </a>
  );
  const known = rows.flatMap(({ step }) => (step.kind === "none" ? step.machine.name : []));
  if (known.length === link.length && !busy && !rows.some(isDone)) {
    return (
      <>
        <h1>Already paired with {listOf(known)}</h1>
        {sessions(known.length > 1 ? "Show their sessions" : "Show its sessions", "primary")}
      </>
    );
  }

  if (conflicts.length === link.length) {
    return (
      <>
        <h1>This link can't be used</h1>
        {conflicts.map(({ part, step }) => (
          <p key={part.machineId} class="error" role="alert">
            {step.machine && conflictWith(step.machine)}
          </p>
        ))}
        <button class="button" onClick={onGiveUp}>
          Use another link
        </button>
      </>
    );
  }

  const only = rows.length === 1 ? rows[0] : undefined;
  const moving = left.flatMap(({ step }) => (step.kind === "move" ? step.machine : []));
  const onlyMoves = moving.length > 0 && moving.length === left.length;
  const failed = left.some((row) => row.progress?.kind === "failed");
  const followers = [...new Set(moving.flatMap(sharingRelayWith))].filter(
    ({ id }) => !link.some(({ machineId }) => machineId === id),
  );
  const usable = rows.filter((row) => isDone(row) || row.step.kind === "none").length;
  const verb = onlyMoves ? "Use the new relay" : "Pair";
  return (
    <>
      <h1>
        {onlyMoves
          ? `Reach ${listOf(moving.map(({ name }) => name))} through another relay`
          : only
            ? "Pair with your computer"
            : progress.size > 0 && !busy
              ? `Paired with ${usable} of ${link.length} machines`
              : `Pair with ${link.length} machines`}
      </h1>
      <p class="muted">
        {onlyMoves
          ? "This device stays paired. A machine must prove its key at the new relay first."
          : `This device will be able to use ${only ? "its" : "their"} terminals and read ${only ? "its" : "their"} files.`}
        {followers.length > 0 &&
          ` The app also looks there for ${listOf(followers.map(({ name }) => name))}.`}
      </p>
      <LinkMachines rows={rows} />
      {(left.length > 0 || busy) && (
        <form class="stack" onSubmit={submit}>
          {!onlyMoves && warning && (
            <div class="notice link-warning" role="note">
              <Icon name="alert" size={18} />
              <p class="grow">{warning}</p>
            </div>
          )}
          {!onlyMoves && (
            <label class="label">
              Name of this device
              <input
                class="field"
                required
                maxLength={limits.LABEL_CHARS}
                value={label}
                onInput={(event) => setLabel(event.currentTarget.value)}
              />
            </label>
          )}
          <button class="button primary" disabled={action.busy}>
            {busy ? (onlyMoves ? "Checking…" : "Pairing…") : failed && !only ? "Try again" : verb}
          </button>
        </form>
      )}
      <p class="error" role="alert">
        {only?.progress?.kind === "failed" && only.progress.problem}
      </p>
      {!busy && (failed || conflicts.length > 0) && (
        <>
          {usable > 0 && sessions("Show sessions", "")}
          <button class="button quiet" onClick={onGiveUp}>
            Use another link
          </button>
        </>
      )}
      <p class="footnote">
        <Icon name="lock" size={14} /> Encrypted end to end
      </p>
    </>
  );
}

/** What a link has done, once all of it has worked. */
function summary(results: ReadonlyMap<LinkPart, Progress>): string {
  const paired: string[] = [];
  const moved: string[] = [];
  for (const [part, result] of results) {
    const name = stepFor(part).machine?.name ?? "a machine";
    if (result.kind === "paired") paired.push(name);
    if (result.kind !== "moved") continue;
    const names = [name, ...result.alsoMoved.map((machine) => machine.name)];
    moved.push(`Moved ${listOf(names)} to ${relayName(part.origin)}.`);
  }
  return [...(paired.length > 0 ? [`Paired with ${listOf(paired)}.`] : []), ...moved].join(" ");
}
