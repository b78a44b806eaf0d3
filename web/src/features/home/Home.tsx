/** The sessions of every paired machine. */

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { SETTINGS_URL, followLink, route } from "../../platform/routes";
import { StatusAdvice, StatusLabel } from "../../ui/Status";
import { isFinal } from "../../client/reconnecting-channel";
import type { MachineModel } from "../../model/machine";
import { storageProblem } from "../../client/machines";
import { Icon } from "../../ui/Icon";
import { LiteralInput } from "../../ui/LiteralInput";
import { Logo } from "../../ui/Logo";
import { markOf } from "./Activity";
import { InstallHint } from "./InstallHint";
import { updateReady } from "../../platform/updates";
import { applyUpdate } from "../../ui/updates";
import { type FolderPicker, NewSession } from "./NewSession";
import { type RowMenu, type RowQuestion, SessionRow } from "./SessionRow";
import { hasPreview, inOrder, matches, shortPath } from "../../model/describe";
import { usePreviews, useShown } from "./previews";
import "./home.css";

/** The rows give times in whole minutes. */
const CLOCK_TICK_MS = 10_000;

interface Props {
  models: MachineModel[];
  Menu: RowMenu;
  Question: RowQuestion;
  Picker: FolderPicker;
}

/** The list of sessions, by machine, with its search field and the button for a new session. */
export function Home({ models, Menu, Question, Picker }: Props): JSX.Element {
  const [query, setQuery] = useState("");
  const [starting, setStarting] = useState(false);
  const reachable = models.filter(({ machine }) => machine.online);
  return (
    <nav class="home page" aria-label="Sessions">
      <div class="bar">
        <Logo size={28} />
        <h1 class="grow">Transom</h1>
        <a class="icon-button" href={SETTINGS_URL} aria-label="Settings" onClick={followLink}>
          <Icon name="settings" />
        </a>
      </div>
      <div class="page-body">
        <label class="search">
          <Icon name="search" size={18} />
          <LiteralInput
            type="search"
            aria-label="Search sessions"
            placeholder="Search sessions"
            value={query}
            onText={setQuery}
          />
        </label>
        {updateReady.value && (
          <div class="notice">
            <p class="grow">A new version is ready.</p>
            <button class="button quiet" onClick={applyUpdate}>
              Update
            </button>
          </div>
        )}
        {storageProblem.value && <p class="error">{storageProblem.value}</p>}
        {models.map((model) => (
          <MachineSessions
            key={model.machine.pairing.deviceId}
            model={model}
            query={query}
            Menu={Menu}
            Question={Question}
          />
        ))}
        <InstallHint />
      </div>
      {reachable.length > 0 && (
        <button class="button primary new-session" onClick={() => setStarting(true)}>
          <Icon name="plus" size={20} /> New session
        </button>
      )}
      {starting && (
        <NewSession models={models} Picker={Picker} onClose={() => setStarting(false)} />
      )}
    </nav>
  );
}

/** The time in milliseconds. While `ticking`, the component is drawn again as it passes. */
function useNow(ticking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticking) return;
    setNow(Date.now());
    const timer = setInterval(() => setNow(Date.now()), CLOCK_TICK_MS);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}

interface MachineProps {
  model: MachineModel;
  query: string;
  Menu: RowMenu;
  Question: RowQuestion;
}

function MachineSessions({ model, query, Menu, Question }: MachineProps): JSX.Element {
  const { machine } = model;
  const section = useRef<HTMLElement>(null);
  const visible = useShown(section, route.value.page === "home");
  const previews = usePreviews(machine, visible);
  const now = useNow(visible);
  const state = machine.connection.state.value;
  const all = isFinal(state) ? undefined : machine.sessions.value;
  const shown = inOrder(all ?? [], machine.agents.value).filter((session) => {
    const agent = machine.agentIn(session.id);
    return matches(query, session, [
      machine.name,
      markOf({ info: session, agent })?.label ?? "",
      shortPath(session.cwd, machine.welcome.value?.home),
      ...(agent ? [agent.name, agent.topic ?? "", agent.summary ?? ""] : []),
      ...(hasPreview(session, agent) ? (previews[session.id] ?? []) : []),
    ]);
  });
  return (
    <section ref={section} class="machine" aria-label={machine.name}>
      <div class="machine-heading">
        <h2 class="clip">{machine.name}</h2>
        <StatusLabel machine={machine} />
      </div>
      <StatusAdvice machine={machine} />
      {model.revocations.pending.map(({ key, label }) => (
        <div key={key} class="notice">
          <p class="grow">Revoking “{label}” is pending.</p>
          <a class="button quiet" href={SETTINGS_URL} onClick={followLink}>
            Details
          </a>
        </div>
      ))}
      {!all && (state === "connecting" || state === "online") && <div class="card placeholder" />}
      {all?.length === 0 && machine.online && (
        <div class="card empty">
          <Icon name="terminal" size={28} />
          <h3>No sessions yet</h3>
          <p class="small">
            Start one here, or with <code>transom run</code> on {machine.name}.
          </p>
        </div>
      )}
      {shown.length === 0 && !!all?.length && <p class="muted small">No session matches.</p>}
      <ul>
        {shown.map((info) => (
          <SessionRow
            key={info.id}
            session={model.session(info.id)}
            info={info}
            now={now}
            preview={previews[info.id]}
            Menu={Menu}
            Question={Question}
          />
        ))}
      </ul>
    </section>
  );
}
