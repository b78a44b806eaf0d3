/** Turning notifications on, and trying them. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { installed } from "../app/routes";
import type { Machine } from "../connection/machine";
import { Icon } from "../design/Icon";
import { ios } from "../settings/Install";
import { WireError, messageOf } from "../protocol/errors";
import type { NotifyRequest } from "./messages";
import { problems, report, subscribeMachine } from "./page";
import { isSupported, subscription, turnOff, turnOn } from "./subscription";
import "./notify.css";

export function NotificationSettings({ machines }: { machines: Machine[] }): JSX.Element {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState("");
  const isOn = Boolean(subscription.value);
  const toggle = (): void => {
    setBusy(true);
    setFailure("");
    (isOn ? turnOff().then(() => machines.forEach(unsubscribeMachine)) : turnOn())
      .catch((error: unknown) => setFailure(messageOf(error)))
      .finally(() => setBusy(false));
  };
  return (
    <section class="machine" aria-label="Notifications">
      <div class="machine-heading">
        <h2>Notifications</h2>
      </div>
      <div class="card">
        <label class="row">
          <Icon name="bell" />
          <span class="grow">Tell me when a session waits</span>
          <input
            type="checkbox"
            checked={isOn !== busy}
            disabled={busy || !isSupported()}
            onChange={toggle}
          />
        </label>
        {isOn && machines.map((machine) => <TestRow key={machine.id} machine={machine} />)}
      </div>
      {failure && (
        <p class="error" role="alert">
          {failure}
        </p>
      )}
      <p class="footnote">{hint()}</p>
    </section>
  );
}

function hint(): string {
  if (ios && !installed) {
    return "On an iPhone or iPad, only an installed app can notify. Tap Share, then Add to Home Screen, and pair inside the app.";
  }
  return isSupported()
    ? "Your computer encrypts each one for this browser. Neither the relay nor the push service can read it."
    : "This browser can't receive push notifications.";
}

function TestRow({ machine }: { machine: Machine }): JSX.Element {
  const [state, setState] = useState<"sending" | "sent">();
  const problem = problems.value[machine.id];
  const test = async (): Promise<void> => {
    setState("sending");
    report(machine);
    try {
      await subscribeMachine(machine);
      await machine.line.channel.peek()?.request({ type: "pushTest" } satisfies NotifyRequest);
      setState("sent");
    } catch (error) {
      const isGone = error instanceof WireError && error.code === "not_found";
      const advice = isGone ? " Turn notifications off and on again." : "";
      report(machine, messageOf(error) + advice);
      setState(undefined);
    }
  };
  return (
    <>
      <button
        class="row"
        disabled={!machine.online || state === "sending"}
        onClick={() => void test()}
      >
        <Icon name="computer" />
        <span class="grow clip">Send a test from {machine.name}</span>
        {state === "sending" && <span class="spinner" />}
        <span class="test-sent" role="status">
          {state === "sent" && "Sent"}
        </span>
      </button>
      {problem && (
        <p class="error test-problem" role="alert">
          {problem}
        </p>
      )}
    </>
  );
}

function unsubscribeMachine(machine: Machine): void {
  machine.line.channel.peek()?.send<NotifyRequest>({ type: "pushUnsubscribe" });
}
