/** Joining the links of several machines into one. */

import { signal } from "@preact/signals";
import { afterEach, expect, test, vi } from "vitest";
import { invite } from "../../../src/features/settings/invitation";
import { formatLink, parseLink } from "../../../src/protocol/link";

const RELAY = "https://relay.test";
const STATIC_APP = "https://you.test/transom/";

function machine(
  number,
  { origin = RELAY, app = `${origin}/pair`, claims = number, ...fields } = {},
) {
  const partOf = (n) => ({
    origin,
    machineId: n.toString(16).padStart(32, "0"),
    daemonKey: new Uint8Array(32).fill(n),
    secret: new Uint8Array(32).fill(100 + n),
  });
  return {
    pairing: partOf(number),
    online: true,
    relay: signal(origin),
    connection: { state: signal("online"), channel: signal({}) },
    invitedDevice: signal(),
    lastErrorEvent: signal(),
    request: async () => ({ url: await formatLink(app, [partOf(claims)]) }),
    ...fields,
  };
}

function inviteFrom(app, machines) {
  vi.stubGlobal("location", new URL(app));
  const content = app === STATIC_APP ? "static" : "relay";
  vi.stubGlobal("document", { querySelector: () => ({ content }) });
  return invite(machines, machines);
}
afterEach(() => vi.unstubAllGlobals());

test("the link holds 16 machines, and each that is left out has its reason", async () => {
  const reachable = Array.from({ length: 17 }, (_, index) => machine(index));
  const others = [machine(20, { online: false }), machine(21, { builtInRelay: true })];
  const { url, leftOut } = await inviteFrom(STATIC_APP, [...others, ...reachable]);
  expect(await parseLink(url)).toEqual(reachable.slice(0, 16).map(({ pairing }) => pairing));
  expect([...leftOut.keys()]).toEqual([...others, reachable[16]]);
  expect([...leftOut.values()].join()).toMatch(/offline.*no relay.*16 machines/);
});

test("a machine that refuses, or answers for another, costs the others nothing", async () => {
  const refusing = machine(1, { request: () => Promise.reject(new Error("No uplink.")) });
  const machines = [refusing, machine(2, { claims: 3 }), machine(3)];
  const { url, leftOut } = await inviteFrom(STATIC_APP, machines);
  expect(await parseLink(url)).toEqual([machines[2].pairing]);
  expect([...leftOut.values()]).toEqual(["No uplink.", "Its link was for another machine"]);
});

test("relays with very long names leave machines out, and the link fits a QR code", async () => {
  const longName = (n) => `https://${`${"a".repeat(59)}.`.repeat(3)}r${n}.test`;
  const machines = Array.from({ length: 16 }, (_, n) => machine(n, { origin: longName(n) }));
  const { url, invited, leftOut } = await inviteFrom(STATIC_APP, machines);
  expect(url.length).toBeLessThanOrEqual(2953);
  expect([invited.length, leftOut.size]).toEqual([7, 9]);
});

test.each([
  [RELAY, [RELAY], `${RELAY}/pair#1.`],
  [RELAY, [RELAY, "https://b.test"], `${RELAY}/pair#2.`],
  [STATIC_APP, [RELAY], `${STATIC_APP}#2.`],
  ["https://left.test", [RELAY, RELAY], `${RELAY}/pair#2.`],
  ["https://left.test", [RELAY, "https://b.test"], "https://left.test/pair#2."],
])("from the app at %s, with machines on %j, the link begins %s", async (app, origins, start) => {
  const machines = origins.map((origin, index) => machine(index, { origin }));
  expect((await inviteFrom(app, machines)).url.slice(0, start.length)).toBe(start);
});

test.each([
  [RELAY, [STATIC_APP, STATIC_APP], `${STATIC_APP}#2.`],
  [RELAY, [STATIC_APP, `${RELAY}/pair`], `${RELAY}/pair#2.`],
  [STATIC_APP, ["https://other.test/"], `${STATIC_APP}#2.`],
])("from the app at %s, with app URLs %j, the link begins %s", async (from, apps, start) => {
  const machines = apps.map((app, index) => machine(index, { app }));
  expect((await inviteFrom(from, machines)).url.slice(0, start.length)).toBe(start);
});
