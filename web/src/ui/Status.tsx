/** Draws a machine's connection state. */

import type { JSX } from "preact";
import { ADD_URL, followLink } from "../platform/routes";
import { isFinal } from "../client/reconnecting-channel";
import type { Machine } from "../client/machine";
import { networkUp } from "../platform/visibility";
import { type ConnectionStatus, statusOf } from "../client/connection-status";
import "./status.css";

/** The words and the tone for the machine's connection state. */
export const statusOfMachine = ({ connection, builtInRelay }: Machine): ConnectionStatus =>
  statusOf(connection.state.value, networkUp.value, builtInRelay);

/** A short label, such as "Connected". */
export function StatusLabel({ machine }: { machine: Machine }): JSX.Element {
  const { tone, label } = statusOfMachine(machine);
  return (
    <span class={`status ${tone}`} role="status">
      {label}
    </span>
  );
}

/** What is wrong and what to do, or nothing while there is no more to say than the label. */
export function StatusAdvice({ machine }: { machine: Machine }): JSX.Element | null {
  const state = machine.connection.state.value;
  const { advice } = statusOfMachine(machine);
  if (!advice) return null;
  return (
    <div class="notice">
      <p class="grow">{advice}</p>
      {isFinal(state) && (
        <a class="button quiet" href={ADD_URL} onClick={followLink}>
          Pair again
        </a>
      )}
    </div>
  );
}
