/** The root component: the list, and beside or over it the page that the route names. */

import { useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { Logo } from "../ui/Logo";
import { lazy } from "../ui/lazy";
import { currentToast, dismissToast } from "../ui/toast";
import { ListedQuestion } from "../features/agents/ListedQuestion";
import { preloadCardForAgents } from "../features/agents/lazy-card";
import { Home } from "../features/home/Home";
import { PairPage } from "../features/pairing/PairPage";
import { Settings } from "../features/settings/Settings";
import { loadFont } from "../ui/terminal/grid";
import { Notices } from "./Notices";
import { HOME_URL, followLink, route } from "../platform/routes";
import { NotificationSettings } from "../features/notify/NotificationSettings";
import { stopNotificationsOf } from "../features/notify/upkeep";
import { SessionMenu } from "../features/session/SessionMenu";
import { showNewDeviceNotices } from "../features/settings/new-device-notices";
import { showRevocationNotices } from "../features/settings/revocation-notices";
import { KeyBarSheet } from "../features/typing/KeyBarSheet";
import { machineModels } from "../model/machines";
import { NewSessionSizer } from "../ui/NewSessionSizer";
import "./app.css";

/** Fetched from the start, apart from the list's code, so that the first terminal opens quickly. */
const sessionCode = Promise.all([import("./SessionWorkspace"), loadFont()]);
const SessionWorkspace = lazy(async () => (await sessionCode)[0].SessionWorkspace);
const DirectoryPicker = lazy(
  async () => (await import("../features/reader/DirectoryPicker")).default,
);
const Diagnostics = lazy(
  async () => (await import("../features/settings/Diagnostics")).Diagnostics,
);

/** Draws the whole app, and hands each feature the parts of others that it shows. */
export function App(): JSX.Element {
  useSignalEffect(showNewDeviceNotices);
  useSignalEffect(showRevocationNotices);
  useSignalEffect(preloadCardForAgents);
  const { page } = route.value;
  const models = machineModels.value;
  const alone = page === "pair" || models?.length === 0;
  return (
    <div class="frame">
      <Notices />
      <div class={`app ${page === "home" && !alone ? "at-home" : ""}`}>
        {models && !alone && (
          <Home
            models={models}
            Menu={SessionMenu}
            Question={ListedQuestion}
            Picker={DirectoryPicker}
          />
        )}
        <main class="main">
          <NewSessionSizer />
          <CurrentPage />
        </main>
        <ToastArea />
      </div>
    </div>
  );
}

function CurrentPage(): JSX.Element | null {
  const [current, models] = [route.value, machineModels.value];
  if (!models) return null;
  const machines = models.map(({ machine }) => machine);
  if (current.page === "pair") return <PairPage key={current.link} link={current.link} />;
  if (current.page === "settings") {
    return (
      <Settings models={models} onForgotten={stopNotificationsOf} KeyBarSheet={KeyBarSheet}>
        <NotificationSettings models={models} />
      </Settings>
    );
  }
  if (current.page === "diagnostics") return <Diagnostics machines={machines} />;
  if (current.page === "add" || models.length === 0) return <PairPage />;
  if (current.page !== "session") {
    return (
      <div class="empty">
        <Logo size={56} />
        <p>Choose a session, or start a new one.</p>
      </div>
    );
  }
  const model = models.find(({ machine }) => machine.id === current.machineId);
  if (model) {
    const key = `${model.machine.pairing.deviceId}/${current.sessionId}`;
    return <SessionWorkspace key={key} session={model.session(current.sessionId)} />;
  }
  return (
    <div class="empty">
      <h1>Not paired with that machine</h1>
      <a class="button" href={HOME_URL} onClick={followLink}>
        All sessions
      </a>
    </div>
  );
}

function ToastArea(): JSX.Element {
  const { text, action } = currentToast.value ?? {};
  const act = (): void => {
    dismissToast();
    action?.run();
  };
  return (
    <div class="toasts" role="status">
      {text && (
        <div class="toast">
          <p>{text}</p>
          {action && (
            <button class="button" onMouseDown={(event) => event.preventDefault()} onClick={act}>
              {action.label}
            </button>
          )}
        </div>
      )}
    </div>
  );
}
