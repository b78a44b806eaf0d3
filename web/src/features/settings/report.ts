/**
 * What the Diagnostics page says. It is meant for bug reports, so it holds no key, address or
 * content, and a machine goes by its place in Settings and not by its name.
 */

import { installed } from "../../platform/routes";
import { statusOfMachine } from "../../ui/Status";
import type { Machine } from "../../client/machine";
import { networkUp } from "../../platform/visibility";
import { hasWebTransport } from "../../platform/transports/webtransport";
import { recentErrors } from "../../platform/log";
import { isSupported, subscription } from "../../platform/push-subscription";
import { WIRE_VERSION } from "../../protocol/generated/constants";
import { writeFailed } from "../../platform/storage/local";

const PINGS = 5;

/** One line of the report. */
export type ReportRow = [name: string, value: string];

/** A titled group of rows. */
export interface Section {
  title: string;
  rows: ReportRow[];
}

/** What takes a while to learn. A value is missing until it is known. */
export interface Measured {
  roundTrips: Record<string, string | undefined>;
  persistent?: boolean;
}

/** The whole report, as of now. */
export function report(machines: Machine[], { roundTrips, persistent }: Measured): Section[] {
  return [
    { title: "App", rows: appRows() },
    ...machines.map((machine, index) => ({
      title: `Machine ${index + 1}`,
      rows: machineRows(machine, roundTrips[machine.id]),
    })),
    { title: "This browser", rows: browserRows(persistent) },
    { title: "Recent errors", rows: errorRows(machines) },
  ];
}

/** The report as plain text, for the clipboard. */
export function asText(sections: Section[]): string {
  const lines = ({ title, rows }: Section): string[] => [
    title,
    ...rows.map(([name, value]) => `  ${name}: ${value}`),
  ];
  return sections.flatMap(lines).join("\n");
}

/** Pings the machine a few times, and gives the median and the range as text. */
export async function measureRoundTrip(machine: Machine): Promise<string> {
  const times: number[] = [];
  while (times.length < PINGS) {
    const start = performance.now();
    await machine.request({ type: "ping" });
    times.push(Math.round(performance.now() - start));
  }
  times.sort((a, b) => a - b);
  return `${times[PINGS >> 1]} ms (${times[0]} to ${times.at(-1)})`;
}

function appRows(): ReportRow[] {
  const script = document.querySelector<HTMLScriptElement>("script[type=module]")?.src ?? "";
  return [
    ["Release", import.meta.env.RELEASE as string],
    ["Build", /index-([\w-]+)\.js$/.exec(script)?.[1] ?? "unknown"],
    ["Protocol", String(WIRE_VERSION)],
    ["Installed", yesNo(installed)],
    ["Opens offline", yesNo(navigator.serviceWorker?.controller)],
    ["Notifications", subscription.value ? "on" : "off"],
  ];
}

function machineRows(machine: Machine, roundTrip = "measuring…"): ReportRow[] {
  const [channel, welcome] = [machine.connection.channel.value, machine.welcome.value];
  const lastSeen = channel ? "" : " when last seen";
  return [
    ["State", statusOfMachine(machine).label],
    ["Release", welcome ? `${welcome.release}${lastSeen}` : "unknown"],
    ["Capabilities", welcome?.caps.join(", ") ?? "unknown"],
    ["Relay", machine.builtInRelay ? "built in" : "joined"],
    ["Transport", channel?.transportKind ?? "none"],
    ["Round trip", machine.online ? roundTrip : "no answer"],
  ];
}

function browserRows(persistent?: boolean): ReportRow[] {
  const unused = "WebTransport" in globalThis ? "yes, but not used here" : "no";
  const { width, height } = visualViewport ?? { width: innerWidth, height: innerHeight };
  return [
    ["User agent", navigator.userAgent],
    ["Viewport", `${Math.round(width)} × ${Math.round(height)} at ${devicePixelRatio}×`],
    ["Network", yesNo(networkUp.value)],
    ["WebTransport", hasWebTransport() ? "yes" : unused],
    ["Service worker", yesNo("serviceWorker" in navigator)],
    ["Push", isSupported() ? `yes, permission ${Notification.permission}` : "no"],
    ["Icon badge", yesNo("setAppBadge" in navigator)],
    ["Share sheet", yesNo("share" in navigator)],
    ["Camera API", yesNo(navigator.mediaDevices)],
    ["Persistent storage", persistent === undefined ? "unknown" : yesNo(persistent)],
    ["Failed to store", yesNo(writeFailed.value)],
  ];
}

function errorRows(machines: Machine[]): ReportRow[] {
  const rows = recentErrors().map(({ what, machineId, at, count }): ReportRow => {
    const number = machines.findIndex(({ id }) => id === machineId) + 1;
    const time = new Date(at).toLocaleTimeString(undefined, { hourCycle: "h23" });
    return [time, `${number ? `machine ${number}, ` : ""}${what}${count > 1 ? ` ×${count}` : ""}`];
  });
  return rows.length > 0 ? rows : [["Since the app was opened", "none"]];
}

const yesNo = (fact: unknown): string => (fact ? "yes" : "no");
