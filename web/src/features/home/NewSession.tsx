/** The form that starts a session. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { go, sessionUrl } from "../../platform/routes";
import type { Machine } from "../../client/machine";
import { Icon } from "../../ui/Icon";
import { LiteralInput } from "../../ui/LiteralInput";
import { Sheet } from "../../ui/Sheet";
import { useAction } from "../../ui/second-tap";
import { toastError } from "../../ui/toast";
import { messageOf } from "../../protocol/errors";
import { load, machineKey, remember, save } from "../../platform/storage/local";
import { shortPath } from "../../model/describe";
import type { MachineModel } from "../../model/machine";
import { newSessionSize } from "../../ui/NewSessionSizer";
import type { PastConversation } from "../../protocol/messages";
import { PastConversations, sessionWith, useFoundAgents } from "./PastConversations";

/** How many directories and commands are remembered for each machine. */
const MAX_RECENT = 6;

/** Lets the user browse a machine's folders, beginning at `start`, and pick one. */
export type FolderPicker = (props: {
  files: Machine["files"];
  start: string;
  onPick: (path: string) => void;
}) => ComponentChildren;

interface Props {
  models: MachineModel[];
  Picker: FolderPicker;
  onClose: () => void;
}

/** The sheet that asks for a machine, a directory and what to run, and then shows the new session. */
export function NewSession({ models, Picker, onClose }: Props): JSX.Element {
  const [chosen, setChosen] = useState(() => {
    const reachable = models.filter(({ machine }) => machine.online);
    return reachable.find(({ machine }) => machine.id === load("lastMachine", "")) ?? reachable[0];
  });
  return (
    <Sheet title="New session" onClose={onClose}>
      <div class="stack">
        {models.length > 1 && (
          <div class="chips" role="group" aria-label="Machine">
            {models.map((each) => (
              <button
                key={each.machine.id}
                aria-pressed={each === chosen}
                disabled={!each.machine.online}
                onClick={() => setChosen(each)}
              >
                <span>{each.machine.name}</span>
              </button>
            ))}
          </div>
        )}
        {chosen && <Form key={chosen.machine.id} model={chosen} Picker={Picker} onDone={onClose} />}
      </div>
    </Sheet>
  );
}

interface FormProps {
  model: MachineModel;
  Picker: FolderPicker;
  onDone: () => void;
}

function Form({ model, Picker, onDone }: FormProps): JSX.Element {
  const { machine } = model;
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

  const cwd = directory.trim() || "~";
  const found = useFoundAgents(machine, cwd);
  const agentNames = new Map(found.installed.map(({ command, name }) => [command, name]));

  const start = useAction(
    async (resumed?: PastConversation) => {
      const cmd = resumed?.command ?? (command.trim() || undefined);
      setProblem(undefined);
      const running = resumed && sessionWith(machine, resumed);
      const { id } = running ? { id: running } : await model.spawn(cwd, cmd, newSessionSize());
      save("lastMachine", machine.id);
      remember(machineKey(machine.id, "directories"), cwd, MAX_RECENT);
      if (cmd && !resumed) remember(machineKey(machine.id, "commands"), cmd, MAX_RECENT);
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
    return <Picker files={machine.files} start={cwd} onPick={pick} />;
  }
  return (
    <form class="stack" onSubmit={submit}>
      <div>
        <div class="with-button">
          <TextField label="Directory" placeholder="~" value={directory} onInput={setDirectory} />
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
          choices={directories.slice(0, 2 * MAX_RECENT)}
          value={directory}
          onChoose={setDirectory}
        />
      </div>
      <div>
        <TextField label="Command" placeholder="Your shell" value={command} onInput={setCommand} />
        <Choices
          label="Agents and recent commands"
          choices={[...new Set(["", ...agentNames.keys(), ...recent("commands")])]}
          names={agentNames}
          value={command}
          onChoose={setCommand}
        />
      </div>
      {found.conversations.length > 0 && (
        <PastConversations
          machine={machine}
          conversations={found.conversations}
          disabled={start.busy || found.cwd !== cwd}
          onPick={start.run}
        />
      )}
      {found.problem && <p class="footnote">Agents could not be looked for. {found.problem}</p>}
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

interface TextFieldProps {
  label: string;
  placeholder: string;
  value: string;
  onInput: (value: string) => void;
}

function TextField({ label, placeholder, value, onInput }: TextFieldProps): JSX.Element {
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
  /** What to call those that aren't shown as they are. */
  names?: Map<string, string>;
  value: string;
  onChoose: (choice: string) => void;
}

function Choices({ label, choices, names, value, onChoose }: ChoicesProps): JSX.Element | null {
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
          <span class="clip">{names?.get(choice) ?? (choice || "Shell")}</span>
        </button>
      ))}
    </div>
  );
}
