/** Turning notifications on, and trying them. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { installed } from "../../platform/routes";
import { Icon } from "../../ui/Icon";
import { useAction } from "../../ui/second-tap";
import { toastError } from "../../ui/toast";
import { messageOf } from "../../protocol/errors";
import {
  failure,
  isSupported,
  subscription,
  turnOff,
  turnOn,
} from "../../platform/push-subscription";
import type { MachineModel } from "../../model/machine";
import { isIos } from "../../platform/browser";
import { checkSubscription } from "./upkeep";
import "./notify.css";

/** The section of Settings with the switch, and a test button for each machine. */
export function NotificationSettings({ models }: { models: MachineModel[] }): JSX.Element {
  const [turningTo, setTurningTo] = useState<boolean>();
  const [refusal, setRefusal] = useState<string>();
  useEffect(() => void checkSubscription(), []);
  const isOn = Boolean(subscription.value);
  const toggle = useAction(
    () => {
      setTurningTo(!isOn);
      setRefusal(undefined);
      const change = isOn
        ? turnOff().then(() => models.forEach(({ push }) => push.unregister()))
        : turnOn();
      return change.finally(() => setTurningTo(undefined));
    },
    (error) => setRefusal(messageOf(error)),
  );
  const problem = refusal ?? (failure.value && `Notifications are off. ${failure.value}`);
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
            checked={turningTo ?? isOn}
            disabled={toggle.busy || !isSupported()}
            onChange={toggle.run}
          />
        </label>
        {isOn && models.map((model) => <TestRow key={model.machine.id} model={model} />)}
      </div>
      {problem && (
        <p class="error" role="alert">
          {problem}
        </p>
      )}
      {failure.value && (
        <button class="button quiet" onClick={() => void turnOff().catch(toastError)}>
          Stop trying
        </button>
      )}
      <p class="footnote">{hint()}</p>
    </section>
  );
}

function hint(): string {
  if (isIos() && !installed) {
    return "On an iPhone or iPad, only an installed app can notify. Tap Share, then Add to Home Screen, and pair inside the app.";
  }
  return isSupported()
    ? "Your computer encrypts each one for this browser. Neither the relay nor the push service can read it."
    : "This browser can't receive push notifications.";
}

function TestRow({ model: { machine, push } }: { model: MachineModel }): JSX.Element {
  const [state, setState] = useState<"sending" | "sent">();
  const test = useAction(
    async () => {
      setState("sending");
      push.problem.value = undefined;
      await push.sendTest();
      setState("sent");
    },
    (error) => {
      push.problem.value = messageOf(error);
      setState(undefined);
    },
  );
  const unregistered = !machine.online && !push.confirmed;
  const problem = unregistered
    ? `${machine.name} is set up to notify only when this app next connects to it.`
    : push.problem.value;
  return (
    <>
      <button class="row" disabled={!machine.online} aria-disabled={test.busy} onClick={test.run}>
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
