/** Starts a session: where, and what. */

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { go, sessionUrl } from "../../platform/routes";
import type { Machine } from "../../client/machine";
import { Icon } from "../../ui/Icon";
import { LiteralInput } from "../../ui/LiteralInput";
import { Sheet } from "../../ui/Sheet";
import { lazy } from "../../ui/lazy";
import { useAction } from "../../ui/second-tap";
import { toastError } from "../../ui/toast";
import { messageOf } from "../../protocol/errors";
import { spawnSession } from "../session/actions";
import { load, machineKey, remember, save } from "../../platform/storage/local";
import { shortPath } from "../../model/describe";

const RECENT = 6;
const DirectoryPicker = lazy(async () => (await import("../reader/DirectoryPicker")).default);

interface Props {
  machines: Machine[];
  onClose: () => void;
}

export function NewSession({ machines, onClose }: Props): JSX.Element {
  const [machine, setMachine] = useState(() => {
    const reachable = machines.filter(({ online }) => online);
    return reachable.find(({ id }) => id === load("lastMachine", "")) ?? reachable[0];
  });
  return (
    <Sheet title="New session" onClose={onClose}>
      <div class="stack">
        {machines.length > 1 && (
          <div class="chips" role="group" aria-label="Machine">
            {machines.map((each) => (
              <button
                key={each.id}
                aria-pressed={each === machine}
                disabled={!each.online}
                onClick={() => setMachine(each)}
              >
                <span>{each.name}</span>
              </button>
            ))}
          </div>
        )}
        {machine && <Form key={machine.id} machine={machine} onDone={onClose} />}
      </div>
    </Sheet>
  );
}

function Form({ machine, onDone }: { machine: Machine; onDone: () => void }): JSX.Element {
  const recent = (list: string): string[] => load<string[]>(machineKey(machine.id, list), []);
  const home = machine.welcome.value?.home;
  const inUse = (machine.sessions.value ?? []).map(({ cwd }) => shortPath(cwd, home)).toReversed();
  const directories = [...new Set([...recent("directories"), ...inUse, "~"])].filter(Boolean);

  const [directory, setDirectory] = useState(directories[0] ?? "~");
  const [command, setCommand] = useState("");
  const [browsing, setBrowsing] = useState(false);
  const [problem, setProblem] = useState<string>();

  const dismissed = useRef(false);
  useEffect(() => () => void (dismissed.current = true), []);

  const start = useAction(
    async () => {
      const [cwd, cmd] = [directory.trim() || "~", command.trim() || undefined];
      setProblem(undefined);
      const id = await spawnSession(machine, cwd, cmd);
      save("lastMachine", machine.id);
      remember(machineKey(machine.id, "directories"), cwd, RECENT);
      if (cmd) remember(machineKey(machine.id, "commands"), cmd, RECENT);
      if (dismissed.current) return;
      go(sessionUrl(machine.id, id));
      onDone();
    },
    (error) => (dismissed.current ? toastError(error) : setProblem(messageOf(error))),
  );
  const submit = (event: Event): void => {
    event.preventDefault();
    start.run();
  };

  if (browsing) {
    const pick = (path: string): void => {
      setDirectory(shortPath(path, home));
      setBrowsing(false);
    };
    return <DirectoryPicker files={machine.files} start={directory.trim() || "~"} onPick={pick} />;
  }
  return (
    <form class="stack" onSubmit={submit}>
      <div>
        <div class="with-button">
          <Literal label="Directory" placeholder="~" value={directory} onInput={setDirectory} />
          <button
            type="button"
            class="button"
            aria-label="Browse"
            onClick={() => setBrowsing(true)}
          >
            <Icon name="folder" />
          </button>
        </div>
        <Choices
          label="Recent directories"
          choices={directories.slice(0, 2 * RECENT)}
          value={directory}
          onChoose={setDirectory}
        />
      </div>
      <div>
        <Literal label="Command" placeholder="Your shell" value={command} onInput={setCommand} />
        <Choices
          label="Recent commands"
          choices={["", ...recent("commands")]}
          value={command}
          onChoose={setCommand}
        />
      </div>
      {problem && (
        <p class="error" role="alert">
          {problem}
        </p>
      )}
      <button class="button primary" aria-disabled={start.busy}>
        Start on {machine.name}
      </button>
    </form>
  );
}

interface LiteralProps {
  label: string;
  placeholder: string;
  value: string;
  onInput: (value: string) => void;
}

function Literal({ label, placeholder, value, onInput }: LiteralProps): JSX.Element {
  return (
    <label class="label grow">
      {label}
      <LiteralInput
        class="field mono"
        enterkeyhint="go"
        placeholder={placeholder}
        value={value}
        onText={onInput}
      />
    </label>
  );
}

interface ChoicesProps {
  label: string;
  choices: string[];
  value: string;
  onChoose: (choice: string) => void;
}

function Choices({ label, choices, value, onChoose }: ChoicesProps): JSX.Element | null {
  if (choices.length < 2) return null;
  return (
    <div class="chips" role="group" aria-label={label}>
      {choices.map((choice) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === value}
          onClick={() => onChoose(choice)}
        >
          <span class="clip">{choice || "Shell"}</span>
        </button>
      ))}
    </div>
  );
}
