/** The daemon's side of Web Push, against a push service on loopback. */

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { TRANSOM, startMachine, startRelay, until } from "./harness/processes.js";
import { PUSH_ENV, startPushService } from "./harness/push.js";
import { startSubscriber } from "./harness/subscriber.js";

let relay, service, machine;
const phones = [];

beforeAll(async () => {
  relay = await startRelay();
  service = await startPushService(relay);
  machine = await startMachine(relay, { env: PUSH_ENV });
});
afterEach(async () => {
  for (const phone of phones.splice(0)) phone.close();
  await machine.killSessions();
});
afterAll(async () => {
  await machine?.dispose();
  await relay?.dispose();
  service?.close();
});

async function subscriber(of = machine) {
  phones.push(await startSubscriber(of, service));
  return phones.at(-1);
}

const bodies = ({ mailbox }) => mailbox.delivered().map(({ body }) => body);
const hears = (phone, body) => until(() => bodies(phone).includes(body), body);
const signal = (message) => machine.run(`${TRANSOM} notify '${message}'; sleep 600`);
const stored = () => readFileSync(join(machine.env.TRANSOM_HOME, "push.json"), "utf8");

/** Pushes leave in order, so once a later one is in, what is missing was never sent. */
async function heardSoFar(phone) {
  await signal("marker");
  await hears(phone, "marker");
  return bodies(phone).slice(0, -1);
}

test("a push is signed, sealed, and shows the service nothing about the session", async () => {
  const phone = await subscriber();
  expect(await phone.ask({ type: "pushTest" })).toMatchObject({ type: "ok" });
  const id = await machine.run(`${TRANSOM} notify 'Deploy to “prod”?'; sleep 600`, "release");
  await hears(phone, "Deploy to “prod”?");

  const [trial, { push, claims, headers, body }] = phone.mailbox.requests;
  expect(push).toMatchObject({ machine: machine.id, session: id, title: "release", waiting: 1 });
  expect(claims.sub).toMatch(/^mailto:/);
  expect(body.length).toBe(trial.body.length);
  expect(JSON.stringify(headers) + body.toString("latin1")).not.toMatch(`${id}|release|Deploy`);
  expect(statSync(join(machine.env.TRANSOM_HOME, "push.json")).mode & 0o077).toBe(0);
});

test("one wait gives one push, however many signals it has", async () => {
  const phone = await subscriber();
  await machine.run(
    `${TRANSOM} notify one; printf '\\a\\e]9;two\\a'; ${TRANSOM} notify one; touch signalled; read`,
  );
  await until(() => statSync(join(machine.home, "signalled"), { throwIfNoEntry: false }));
  expect(await heardSoFar(phone)).toEqual(["one"]);
});

test("nothing is sent about a session that is watched or muted; an idle socket isn't watching", async () => {
  const phone = await subscriber();
  const [watched, muted, attached] = await Promise.all([1, 2, 3].map(() => machine.run("read")));
  const { ref } = await phone.ask({ type: "attach", id: watched });
  await phone.ask({ type: "watch", ref, visible: true });
  await phone.ask({ type: "mute", id: muted, muted: true });
  await phone.ask({ type: "attach", id: attached });

  for (const id of [watched, muted, attached]) await phone.ask({ type: "notify", id, message: id });
  await phone.ask({ type: "watch", ref, visible: false });
  expect(await heardSoFar(phone)).toEqual([attached]);
});

test("the service's Retry-After is kept, and what was answered meanwhile isn't sent", async () => {
  const phone = await subscriber();
  let refuse;
  const after = new Promise((resolve) => (refuse = resolve));
  phone.mailbox.answers.push({ status: 429, headers: { "retry-after": "3" }, after });
  await signal("held");
  await until(() => phone.mailbox.requests.length === 1);
  const id = await machine.run("read; read");
  await phone.ask({ type: "notify", id, message: "answered" });
  await phone.ask({ type: "submit", id, submitId: "1", text: "yes" });

  const refusedAt = performance.now();
  refuse();
  expect(await heardSoFar(phone)).toEqual(["held"]);
  expect(phone.mailbox.arrivals[1] - refusedAt).toBeGreaterThanOrEqual(3000);
});

test("a test shows the service's complaint, and a flood of tests is held back", async () => {
  const phone = await subscriber();
  phone.mailbox.answers.push({ status: 403, text: '{"reason":"BadJwtToken"}' });
  expect((await phone.ask({ type: "pushTest" })).msg).toMatch(/403 Forbidden.*BadJwtToken/);
  await until(async () => (await phone.ask({ type: "pushTest" })).code === "busy");
});

test("a subscription that is gone, or whose device was revoked, is dropped", async () => {
  const [gone, revoked, kept] = [await subscriber(), await subscriber(), await subscriber()];
  gone.mailbox.answers.push({ status: 410 });
  await machine.transom("revoke", revoked.deviceId);
  await heardSoFar(kept);

  await until(() => !stored().includes(gone.mailbox.endpoint));
  expect(await gone.ask({ type: "pushTest" })).toMatchObject({ code: "not_found" });
  expect(stored()).not.toContain(revoked.mailbox.endpoint);
  expect(revoked.mailbox.requests).toEqual([]);
  expect(readFileSync(join(machine.env.TRANSOM_HOME, "daemon.log"), "utf8")).not.toContain(
    "/push/",
  );
});

test("a subscription outlasts a restart, and a standing wait isn't pushed again", async () => {
  const phone = await subscriber();
  await signal("before");
  await hears(phone, "before");
  await machine.transom("down");
  await machine.up();
  expect(await heardSoFar(phone)).toEqual(["before"]);
});

test("bad keys are refused by name", async () => {
  const { ask, subscription } = await subscriber();
  for (const field of ["p256dh", "auth", "vapidPrivate"]) {
    const answer = await ask({ ...subscription, [field]: "AAAA" });
    expect(answer).toMatchObject({ code: "bad_message", msg: expect.stringContaining(field) });
  }
});

test("without the setting for tests, loopback is refused by address and by name", async ({
  onTestFinished,
}) => {
  const strict = await startMachine(relay);
  onTestFinished(() => strict.dispose());
  const { ask, subscription, subscribed, mailbox } = await subscriber(strict);
  const endpoint = subscription.endpoint.replace("127.0.0.1", "localhost");
  expect(subscribed).toMatchObject({ code: "denied" });
  expect(await ask({ ...subscription, endpoint })).toMatchObject({ code: "denied" });
  expect(await ask({ type: "pushTest" })).toMatchObject({ code: "not_found" });
  expect(mailbox.arrivals).toEqual([]);
});
