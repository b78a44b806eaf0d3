/** What to look at, and to send along, when something doesn't work on a device. */

import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { SETTINGS_URL } from "../../platform/routes";
import type { Machine } from "../../client/machine";
import { Icon } from "../../ui/Icon";
import { copyText } from "../../ui/toast";
import { type Measured, asText, measureRoundTrip, report } from "./report";
import { BackButton } from "../../ui/BackLink";
import "./diagnostics.css";

const REFRESH_MS = 3000;

/** The Diagnostics page. */
export function Diagnostics({ machines }: { machines: Machine[] }): JSX.Element {
  const sections = report(machines, useMeasurements(machines));
  return (
    <div class="page diagnostics">
      <div class="bar">
        <BackButton href={SETTINGS_URL} label="Back to Settings" />
        <h1 class="grow">Diagnostics</h1>
        <button class="button quiet" onClick={() => copyText(asText(sections))}>
          <Icon name="copy" size={20} /> Copy
        </button>
      </div>
      <div class="page-body" tabIndex={0}>
        <p class="footnote">
          For a bug report. It holds no keys, names or content. Machines are numbered in the order
          of Settings.
        </p>
        {sections.map(({ title, rows }) => (
          <section key={title} class="machine" aria-label={title}>
            <div class="machine-heading">
              <h2>{title}</h2>
            </div>
            <dl class="card">
              {rows.map(([name, value], index) => (
                <div key={index}>
                  <dt>{name}</dt>
                  <dd>{value}</dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </div>
  );
}

/** Measures again and again, which also draws the errors that have come meanwhile. */
function useMeasurements(machines: Machine[]): Measured {
  const [persistent, setPersistent] = useState<boolean>();
  const roundTrips = useSignal<Measured["roundTrips"]>({});
  useEffect(() => void navigator.storage?.persisted?.().then(setPersistent, () => {}), []);
  useEffect(() => {
    const measuring = new Set<Machine>();
    const measure = async (machine: Machine): Promise<void> => {
      if (measuring.has(machine)) return;
      measuring.add(machine);
      const result = await measureRoundTrip(machine).catch(() => undefined);
      roundTrips.value = { ...roundTrips.peek(), [machine.id]: result };
      measuring.delete(machine);
    };
    const refresh = (): void => {
      if (document.hidden) return;
      roundTrips.value = { ...roundTrips.peek() };
      for (const machine of machines) void measure(machine);
    };
    refresh();
    const timer = setInterval(refresh, REFRESH_MS);
    return () => clearInterval(timer);
  }, [machines]);
  return { roundTrips: roundTrips.value, persistent };
}
