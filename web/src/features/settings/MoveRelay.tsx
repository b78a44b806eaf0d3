/** Shows a machine's relay, and takes a new address for it. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { readRelayAddress } from "../../client/links";
import type { Machine } from "../../client/machine";
import { moveMachine, moveThoseThatAnswer, sharingRelayWith } from "../../client/move-relay";
import { ADD_URL, followLink } from "../../platform/routes";
import { messageOf } from "../../protocol/errors";
import { relayName } from "../../protocol/relay-origin";
import { Icon } from "../../ui/Icon";
import { LiteralInput } from "../../ui/LiteralInput";
import { listOf } from "../../model/list-of";
import { useAction } from "../../ui/second-tap";

interface Props {
  machine: Machine;
  onClose: () => void;
}

/** The body of the sheet. It keeps what was typed if the machine does not answer there. */
export function MoveRelay({ machine, onClose }: Props): JSX.Element {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<string>();
  const [result, setResult] = useState<string[]>();
  const moving = useAction(
    async () => {
      setProblem(undefined);
      setResult(await move(machine, await readRelayAddress(text, machine.id)));
    },
    (error) => setProblem(messageOf(error)),
  );
  const submit = (event: Event): void => {
    event.preventDefault();
    moving.run();
  };

  if (result) {
    return (
      <div class="stack wrapping" role="status">
        {result.map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
        <button class="button primary" onClick={onClose}>
          Done
        </button>
      </div>
    );
  }
  const others = sharingRelayWith(machine);
  return (
    <form class="stack wrapping" onSubmit={submit}>
      <p>
        This device reaches {machine.name} through <strong>{relayName(machine.relay.value)}</strong>
        .
      </p>
      <p class="muted small">
        If the relay has moved, run <code>transom join</code> on the machine with the new join link,
        and give the new address here. You stay paired.
        {others.length > 0 && ` The app also looks there for ${namesOf(others)}.`}
      </p>
      <LiteralInput
        aria-label="New address"
        placeholder="New address, or a pairing link"
        inputMode="url"
        value={text}
        onText={setText}
      />
      {problem && (
        <p class="error" role="alert">
          {problem}
        </p>
      )}
      <button class="button primary" disabled={!text.trim()} aria-disabled={moving.busy}>
        {moving.busy && !problem ? "Checking…" : "Use the new relay"}
      </button>
      <a class="button quiet" href={ADD_URL} onClick={followLink}>
        <Icon name="scan" size={20} /> Scan a pairing code instead
      </a>
    </form>
  );
}

/** Moves the machine and then its neighbours, and says where each is now. */
async function move(machine: Machine, origin: string): Promise<string[]> {
  const [before, others] = [machine.relay.peek(), sharingRelayWith(machine)];
  if (origin === before) throw new Error(`That is the relay that ${machine.name} has now.`);
  await moveMachine(machine, origin);
  const moved = await moveThoseThatAnswer(others, origin);
  const stayed = others.filter((other) => !moved.includes(other));
  const news = [`Moved ${namesOf([machine, ...moved])} to ${relayName(origin)}.`];
  if (stayed.length > 0) {
    news.push(`${namesOf(stayed)} did not answer there, and stayed on ${relayName(before)}.`);
  }
  return news;
}

const namesOf = (machines: Machine[]): string => listOf(machines.map(({ name }) => name));
