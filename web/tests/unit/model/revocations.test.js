/** Revoking one device on a machine, against a model of the daemon's list of devices. */

import { signal } from "@preact/signals";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { groupNewDevices } from "../../../src/model/new-device-groups";
import { deliver } from "../../../src/model/revocations/deliver";
import { identityOf } from "../../../src/model/revocations/matching";
import { Revocations } from "../../../src/model/revocations/revocations";
import { summarise } from "../../../src/model/revocations/summary";
import { keepOnlyDraftsOf } from "../../../src/platform/storage/local";
import { WireError, lost } from "../../../src/protocol/errors";

const OWN = { id: "own", label: "Tablet", installId: "tablet" };
const PHONE = { id: "phone", label: "Phone", installId: "lost" };
const LOST = { key: "k", label: "Phone", installId: "lost", ids: [], declined: [], cascade: false };

/**
 * Follows spec/wire.md: revoked devices leave the list, and a cascade passes through them. With
 * `isRelease` it is the daemon of 0.1.0, to which a revoked device is unknown.
 */
function machineWith(devices, revoked = new Set(), isRelease = false) {
  const revoke = (id, cascade) => {
    revoked.add(id);
    for (const child of devices) if (cascade && child.pairedBy === id) revoke(child.id, true);
  };
  const machine = {
    id: "ab".repeat(16),
    pairing: { deviceId: "own" },
    connection: { channel: signal(undefined), state: signal("machineOffline") },
    revoked,
    diskIsFull: false,
    connect() {
      machine.connection.state.value = "online";
      machine.connection.channel.value = {};
    },
    async request(message) {
      if (revoked.has("own")) throw lost();
      if (message.type === "listDevices") {
        return { devices: devices.filter(({ id }) => !revoked.has(id)) };
      }
      if (message.type === "revoke") {
        if (isRelease && revoked.has(message.id))
          throw new WireError("not_found", "No such device.");
        revoke(message.id, message.cascade);
      }
      if (machine.diskIsFull) throw new WireError("failed", "No space left.");
    },
  };
  return machine;
}

let opened;
function open(machine) {
  opened.push(new Revocations(machine));
  const revocations = opened.at(-1);
  const status = () => revocations.statusOf(revocations.all.value[0]);
  return { revocations, reaches: (wanted) => expect.poll(status).toMatchObject(wanted) };
}

beforeEach(() => {
  opened = [];
  const storage = Object.create({
    getItem: (key) => storage[key] ?? null,
    setItem: (key, value) => void (storage[key] = value),
    removeItem: (key) => void Reflect.deleteProperty(storage, key),
  });
  vi.stubGlobal("localStorage", storage);
  vi.stubGlobal("addEventListener", () => {}).stubGlobal("removeEventListener", () => {});
});
afterEach(() => {
  for (const revocations of opened) revocations.dispose();
  vi.unstubAllGlobals().restoreAllMocks();
});

test("whoever paired whom, this device stays, and what the lost one paired goes or is pointed out", async () => {
  const device = fc.record({ parent: fc.nat(), gone: fc.boolean() });
  const family = fc.array(device, { minLength: 2, maxLength: 8 });
  const check = async (shape, ownAt, offset, isRelease, wasRevoked) => {
    const own = ownAt % shape.length;
    const phone = (own + 1 + (offset % (shape.length - 1))) % shape.length;
    const idOf = (index) => (index === own ? "own" : index === phone ? "phone" : `d${index}`);
    const devices = shape.map(({ parent }, index) => ({
      id: idOf(index),
      label: idOf(index),
      // This device has the same install id, as it would if a thief had copied it.
      installId: index === own || index === phone ? "lost" : idOf(index),
      pairedBy: parent % (index + 1) === index ? undefined : idOf(parent % (index + 1)),
    }));
    const before = devices
      .filter(({ id }, i) => shape[i].gone && id[0] === "d")
      .map(({ id }) => id);
    if (wasRevoked) before.push("phone");
    const machine = machineWith(devices, new Set(before), isRelease);
    const { outcome } = await deliver(
      { ...LOST, ids: ["phone"], cascade: true },
      machine,
      () => {},
    );

    const stemsFromPhone = (id) =>
      id === "phone" ||
      (id !== undefined &&
        id !== "own" &&
        stemsFromPhone(devices.find((d) => d.id === id).pairedBy));
    expect(outcome.kind).toBe("revoked");
    expect(machine.revoked).toContain("phone");
    for (const { id } of devices.filter(({ id }) => !before.includes(id))) {
      if (machine.revoked.has(id)) expect(stemsFromPhone(id)).toBe(true);
      else if (stemsFromPhone(id)) expect(outcome.doubts).toContain("untraced");
    }
  };
  await fc.assert(fc.asyncProperty(family, fc.nat(), fc.nat(), fc.boolean(), fc.boolean(), check), {
    seed: 17,
    numRuns: 500,
  });
});

test("a pending revocation outlasts a reload and a loss of access, and the phone's new name", async () => {
  open(machineWith([])).revocations.add({ ...LOST, ids: ["phone"] });
  const machine = machineWith([OWN, { id: "phone", label: "Hidden" }]);
  keepOnlyDraftsOf(machine.id);
  const { reaches } = open(machine);
  await reaches({ kind: "offline" });
  machine.connect();
  await reaches({ kind: "revoked" });
  expect([...machine.revoked]).toEqual(["phone"]);
});

test.each([false, true])(
  "a full disk keeps it pending, though all are cut off (0.1.0: %s)",
  async (isRelease) => {
    const machine = machineWith(
      [OWN, PHONE, { id: "thief", pairedBy: "phone" }],
      new Set(),
      isRelease,
    );
    machine.diskIsFull = true;
    machine.connect();
    const first = open(machine);
    first.revocations.add({ ...LOST, cascade: true });
    await first.reaches({ kind: "failed", problem: "No space left." });
    expect([...machine.revoked]).toEqual(["phone", "thief"]);
    first.revocations.dispose();

    const reloaded = open(machine);
    await reloaded.reaches({ kind: "failed" });
    machine.diskIsFull = false;
    reloaded.revocations.retry();
    await reloaded.reaches({ kind: "revoked" });
  },
);

test("a device that matches only by name waits for the user's word", async () => {
  const lookalikes = ["a", "b"].map((id) => ({ id, label: "Phone" }));
  const machine = machineWith([{ id: "own", label: "Phone" }, ...lookalikes]);
  machine.connect();
  const { revocations, reaches } = open(machine);
  revocations.add(LOST);
  await reaches({ kind: "ask", lookalikes });
  expect(machine.revoked.size).toBe(0);
  revocations.decide("k", "a", false);
  await reaches({ kind: "ask", lookalikes: [{ id: "b" }] });
  revocations.decide("k", "b", true);
  await reaches({ kind: "revoked", doubts: ["lookalike"] });
  expect([...machine.revoked]).toEqual(["b"]);
});

const OTHER = { ...PHONE, id: "other" };
test.each([
  ["the id of a device of another name", LOST, [OWN, { ...OTHER, label: "Sam's" }]],
  ["an id that two devices have here", LOST, [OWN, PHONE, OTHER]],
  ["this device's id", LOST, [{ ...OWN, installId: "lost" }, OTHER]],
  ["an id that two have elsewhere", identityOf(PHONE, [[PHONE, OTHER]]), [OWN, OTHER]],
  ["another id to each machine", LOST, [OWN, { ...PHONE, installId: "second" }]],
  ["no id", { installId: undefined }, [OWN, PHONE]],
])("if the lost phone gave %s, nothing is revoked unasked", async (_, identity, devices) => {
  const machine = machineWith(devices);
  const result = await deliver({ ...LOST, ...identity }, machine, () => {});
  expect(result).toEqual({ lookalikes: devices.slice(1) });
  expect(machine.revoked.size).toBe(0);
});

test("a device that shares the phone's id does not become certain once the phone is gone", async () => {
  const machine = machineWith([OWN, PHONE, OTHER], new Set(["phone"]));
  const result = await deliver({ ...LOST, ids: ["phone"] }, machine, () => {});
  expect(result).toEqual({ lookalikes: [OTHER] });
});

test("a device that the phone pairs at the last moment goes too", async () => {
  const devices = [OWN, PHONE];
  const machine = machineWith(devices);
  // The tablet came from the phone, so the daemon's own cascade is of no use.
  devices[0] = { ...OWN, pairedBy: "phone" };
  const pairLate = () => devices.length === 2 && devices.push({ id: "late", pairedBy: "phone" });
  await deliver({ ...LOST, cascade: true }, machine, pairLate);
  expect([...machine.revoked]).toEqual(["phone", "late"]);
});

test("a device that stays in the list is not called revoked", async () => {
  const machine = { ...machineWith([]), request: async () => ({ devices: [OWN, PHONE] }) };
  await expect(deliver(LOST, machine, () => {})).rejects.toThrow("still lists it");
});

test("a revocation that the browser can't store is delivered all the same", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  Object.getPrototypeOf(localStorage).setItem = () => {
    throw new Error("full");
  };
  const machine = machineWith([OWN, PHONE]);
  const { revocations, reaches } = open(machine);
  revocations.add(LOST);
  expect(revocations.unsaved.value).toBe(true);
  machine.connect();
  await reaches({ kind: "revoked" });
});

test("the summary says revoked only of the machines that confirmed it", async () => {
  const unnamed = machineWith([OWN, { id: "old", label: "Pixel" }]);
  const statuses = [
    { name: "desk", status: { kind: "revoked" } },
    { name: "pi", status: (await deliver(LOST, unnamed, () => {})).outcome },
    { name: "server", status: { kind: "offline" }, unsaved: true },
  ];
  expect(summarise("Phone", statuses).split(/(?<=\.) /)).toEqual([
    "“Phone” is revoked on desk.",
    "“Phone” was not found on pi.",
    "It may be paired with pi under another name.",
    "Revoking “Phone” is pending on server, until the next contact.",
    "This browser could not store that, so keep the app open until it is done.",
  ]);
});

test("new pairings make one warning only where they can be one device", () => {
  const idsOf = (...pairings) =>
    groupNewDevices(
      pairings.map(([id, on, installId, label = "Phone"]) => ({ id, on, installId, label })),
    ).map((warning) => warning.map((device) => device.map(({ id }) => id).join("")));
  expect(idsOf(["1", "a", "x"], ["2", "b", "x"], ["3", "old"])).toEqual([["123"]]);
  expect(idsOf(["1", "a", "x"], ["2", "b", "y"])).toEqual([["1"], ["2"]]);
  expect(idsOf(["1", "a", "x"], ["2", "b", "x", "Other"])).toEqual([["1"], ["2"]]);
  expect(idsOf(["1", "a", "x"], ["2", "a", "x"])).toEqual([["1", "2"]]);
});
