/** The frame: the list, and beside or over it the page that the route names. */

import { useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { machines } from "../client/machines";
import { Logo } from "../ui/Logo";
import { lazy } from "../ui/lazy";
import { currentToast, dismissToast } from "../ui/toast";
import { Home } from "../features/home/Home";
import { PairPage } from "../features/pairing/PairPage";
import { Settings } from "../features/settings/Settings";
import { announceNewcomers } from "../model/new-devices";
import { loadFont } from "../ui/terminal/grid";
import { Notices } from "./Notices";
import { HOME_URL, followLink, route } from "../platform/routes";
import "./app.css";

const sessionCode = Promise.all([import("../features/session/SessionPage"), loadFont()]);
const SessionPage = lazy(async () => (await sessionCode)[0].SessionPage);
const Diagnostics = lazy(
  async () => (await import("../features/settings/Diagnostics")).Diagnostics,
);

export function App(): JSX.Element {
  useSignalEffect(announceNewcomers);
  const { page } = route.value;
  const known = machines.value;
  const alone = page === "pair" || known?.length === 0;
  return (
    <div class="frame">
      <Notices />
      <div class={`app ${page === "home" && !alone ? "at-home" : ""}`}>
        {known && !alone && <Home machines={known} />}
        <main class="main">
          {/* Gives a new session its size before it has a terminal. */}
          <div id="new-session-sizer" class="grid-sizer" />
          <Page />
        </main>
        <Toast />
      </div>
    </div>
  );
}

function Page(): JSX.Element | null {
  const [current, known] = [route.value, machines.value];
  if (!known) return null;
  if (current.page === "pair") return <PairPage key={current.link} link={current.link} />;
  if (current.page === "settings") return <Settings machines={known} />;
  if (current.page === "diagnostics") return <Diagnostics machines={known} />;
  if (current.page === "add" || known.length === 0) return <PairPage />;
  if (current.page !== "session") {
    return (
      <div class="empty">
        <Logo size={56} />
        <p>Choose a session, or start a new one.</p>
      </div>
    );
  }
  const machine = known.find(({ id }) => id === current.machineId);
  if (machine) {
    const key = `${machine.pairing.deviceId}/${current.sessionId}`;
    return <SessionPage key={key} machine={machine} id={current.sessionId} />;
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

function Toast(): JSX.Element {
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
