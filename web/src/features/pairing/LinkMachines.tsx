/** The relays that a link names, and under each its machines. */

import type { JSX } from "preact";
import type { Machine } from "../../client/machine";
import type { LinkPart } from "../../protocol/link";
import { relayName } from "../../protocol/relay-origin";
import { Icon } from "../../ui/Icon";
import type { Step, Used } from "./steps";

/** How far the use of one part has come. */
export type Progress = { kind: "working" } | { kind: "failed"; problem: string } | Used;

/** One machine of a link. `progress` is undefined until the tap. */
export interface Row {
  part: LinkPart;
  step: Step;
  progress?: Progress;
}

/** Why a part that has this machine's id, but another key, is not used. */
export const conflictWith = ({ name }: Machine): string =>
  `This link claims to be ${name}, but has another key, so it was not used. If you have reset Transom there, forget ${name} in Settings first.`;

/** A relay's name wraps and is never cut, because its end says whose it is. */
export function LinkMachines({ rows }: { rows: Row[] }): JSX.Element {
  const origins = [...new Set(rows.map(({ part }) => part.origin))];
  return (
    <>
      {origins.map((origin) => (
        <section key={origin} class="card link-relay" aria-label={`Relay ${relayName(origin)}`}>
          <p>
            <span class="facts">Through the relay</span>
            <strong class="relay-name">{relayName(origin)}</strong>
          </p>
          {rows.map(
            (row, index) =>
              row.part.origin === origin &&
              (rows.length > 1 || row.step.kind === "move") && (
                <MachineRow key={index} row={row} number={index + 1} alone={rows.length === 1} />
              ),
          )}
        </section>
      ))}
    </>
  );
}

interface RowProps {
  row: Row;
  number: number;
  /** The page itself shows the problem of a link's only machine. */
  alone: boolean;
}

/** A link holds no names, so a machine goes by its number until it has answered. */
function MachineRow({ row, number, alone }: RowProps): JSX.Element {
  const { step, progress } = row;
  const problem = alone ? undefined : problemOf(row);
  const isGood = progress?.kind === "paired" || progress?.kind === "moved" || step.kind === "none";
  return (
    <div class="link-machine">
      {progress?.kind === "working" ? (
        <span class="spinner" role="progressbar" aria-label="Waiting for the machine" />
      ) : (
        <Icon name={problem ? "alert" : isGood ? "check" : "computer"} size={18} />
      )}
      <p class="grow" role="status">
        {step.machine?.name ?? `Machine ${number}`}
        <span class={problem ? "error" : "facts"}>{problem ?? stateOf(row)}</span>
      </p>
    </div>
  );
}

function problemOf({ step, progress }: Row): string | undefined {
  if (step.kind === "conflict") return conflictWith(step.machine);
  return progress?.kind === "failed" && step.kind !== "none" ? progress.problem : undefined;
}

function stateOf({ step, progress }: Row): string | undefined {
  if (progress?.kind === "paired") return "Paired";
  if (progress?.kind === "moved") return "Moved to this relay";
  if (step.kind === "move") return `Until now through ${relayName(step.machine.relay.value)}`;
  return step.kind === "none" ? "Already paired" : undefined;
}
