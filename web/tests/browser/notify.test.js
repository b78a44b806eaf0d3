/** Notifications in the app, from the settings page through the real service worker. */

import { afterAll, beforeAll, expect, test } from "vitest";
import { TRANSOM, until, useWorld } from "./harness/index.js";
import { PUSH_ENV, startPushService } from "./harness/push.js";
import { openSubscribedPhone } from "./harness/subscribed-phone.js";

const world = useWorld({ env: PUSH_ENV });
let service;
beforeAll(async () => void (service = await startPushService(world.relay)));
afterAll(() => service.close());

const subscribedPhone = () => openSubscribedPhone(world, service);

test("the list puts a waiting session first, says why, and badges the app", async () => {
  const phone = await subscribedPhone();
  await phone.page.goto("/#/");
  const id = await world.machine.run(
    `${TRANSOM} notify '<b>Allow</b> edits?'; read; read`,
    "agent",
  );
  await world.machine.run("while sleep 0.2; do echo building; done", "build");

  const rows = phone.page.locator(".session-row");
  await expect
    .poll(() => rows.allTextContents())
    .toEqual([
      expect.stringMatching(/^agentWaiting for you.*<b>Allow<\/b> edits\?/),
      expect.stringMatching(/^buildWorking/),
    ]);
  expect(await phone.page.evaluate(() => window.badge)).toBe(1);

  await phone.press("Actions for agent");
  await phone.press("Mute notifications");
  await phone.page.getByRole("img", { name: "Muted" }).waitFor();
  await phone.page.goto(`/#/m/${world.machine.id}/s/${id}`);
  await phone.send("yes");
  await expect.poll(() => phone.page.evaluate(() => window.badge)).toBe(0);
});

test("a row gives a reason for waiting only if it adds to the mark and to how the session ended", async () => {
  const phone = await world.paired();
  const scripts = {
    unexplained: `${TRANSOM} notify; cat`,
    killed: "kill -9 $$",
    finished: "true",
    failed: "exit 3",
    asked: `${TRANSOM} notify 'Look at this'`,
  };
  for (const [name, script] of Object.entries(scripts)) await world.machine.run(script, name);
  await expect.poll(() => phone.page.locator(".waiting-for-you").count()).toBe(5);
  await expect
    .poll(() => phone.page.locator(".session-notice").allTextContents())
    .toEqual(["Look at this"]);
});

test("a machine's new name is in the list and in notifications, until it is emptied", async () => {
  const phone = await subscribedPhone();
  const { page } = phone;
  const heading = page.locator(".home .machine h2");
  const hostName = await heading.textContent();
  const rename = async (name) => {
    await phone.press("Rename this machine");
    await page.getByLabel("Name", { exact: true }).fill(name);
    await phone.press("Save");
    await page.locator("dialog").waitFor({ state: "detached" });
  };
  await rename(" <i>Desk</i> ");
  expect(await heading.textContent()).toBe("<i>Desk</i>");
  await world.machine.run(`${TRANSOM} notify 'Deploy?'; read`, "release");
  expect((await phone.forward("Deploy?")).title).toBe("release · <i>Desk</i>");

  await page.reload();
  await phone.sees("This device");
  expect(await heading.textContent()).toBe("<i>Desk</i>");
  await rename("");
  expect(await heading.textContent()).toBe(hostName);
});

test("a revoked device loses the badge and the notifications of that machine", async () => {
  const phone = await subscribedPhone();
  const badge = () => phone.page.evaluate(() => window.badge);
  await world.machine.run(`${TRANSOM} notify 'Deploy?'; read`);
  await phone.forward("Deploy?");
  await expect.poll(badge).toBe(1);

  await world.machine.transom("revoke", (await world.machine.json("devices")).at(-1).id);
  await expect.poll(badge).toBe(0);
  await expect.poll(phone.shown).toEqual([]);
});

test("one subscription serves two machines, and a tap opens the session that it is about", async () => {
  const phone = await subscribedPhone();
  const other = await world.anotherMachine();
  await phone.pair(other);
  await until(() => other.read("../state/push.json").includes(phone.mailbox.endpoint));

  await world.machine.run(`${TRANSOM} notify 'From the first'; read`);
  const id = await other.run(`echo over here; ${TRANSOM} notify 'From the second'; read`, "tests");
  await phone.forward("From the first");
  expect((await phone.forward("From the second")).title).toMatch(/^tests · /);
  expect(await phone.tap("From the second")).toBeUndefined();
  await phone.shows("over here");
  expect(phone.page.url()).toContain(`/m/${other.id}/s/${id}`);

  await world.machine.killSessions();
  await expect.poll(phone.shown).toEqual([]);
});

test("one tap leads from `transom show` to the file, from the installed app's cold start too", async () => {
  const phone = await subscribedPhone();
  await phone.page.goto("about:blank");
  await phone.page.addInitScript(() => {
    const matchMedia = window.matchMedia.bind(window);
    window.matchMedia = (query) => matchMedia(query.includes("standalone") ? "all" : query);
  });
  world.machine.write("plan.txt", "Step one: measure.");
  await world.machine.run(`${TRANSOM} show plan.txt; read`);
  await phone.forward("Offers plan.txt");
  await phone.page.goto(await phone.tap("Offers plan.txt"));
  await phone.sees("Step one: measure.");
  expect(new URL(phone.page.url()).search).toBe("");
});

test("a session on screen pushes nothing and offers its file in place, until the app is hidden", async () => {
  const phone = await subscribedPhone();
  world.machine.write("chart.txt", "Up and to the right");
  const id = await world.machine.run(`echo ready; read; ${TRANSOM} show chart.txt; read`);
  await phone.open(world.machine, id, "ready");
  await phone.send("go");
  await phone.press("Open chart.txt");
  await phone.sees("Up and to the right");

  await phone.setHidden(true);
  const wire = world.machine.wire();
  let attempt = 0;
  const bodies = () => phone.mailbox.delivered().map(({ body }) => body);
  // The goodbye and this request travel apart, and one that wins the race counts as seen.
  await until(
    () => (wire.send({ type: "notify", id, message: `${++attempt}` }), bodies().length > 1),
  );
  wire.close();
  expect(bodies()).not.toContain("Offers chart.txt");
});

test("a wait behind a file is pushed and shown, and its tap uncovers the terminal", async () => {
  const phone = await subscribedPhone();
  world.machine.write("plan.txt", "A long plan");
  const id = await world.machine.run("echo plan.txt; read");
  await phone.open(world.machine, id, "plan.txt");
  await phone.tapText("plan.txt");
  await phone.sees("A long plan");

  const wire = world.machine.wire();
  let attempt = 0;
  const pushed = () => phone.mailbox.delivered().find(({ session }) => session === id);
  // This request can overtake the page's word that it no longer watches.
  await until(() => (wire.send({ type: "notify", id, message: `Go on? ${++attempt}` }), pushed()));
  wire.close();
  await phone.page.locator(".reader").getByText("Go on?").waitFor();
  await phone.forward(pushed().body);
  await phone.tap(pushed().body);
  await phone.page.locator(".reader").waitFor({ state: "detached" });
});

test("the test button shows a delivery error, and turning off ends the subscription", async () => {
  const phone = await subscribedPhone();
  phone.mailbox.answers.push({ status: 403, text: "<i>BadJwtToken</i>" });
  await phone.page.getByRole("button", { name: /Send a test/ }).tap();
  await phone.sees("The push service answered 403 Forbidden. <i>BadJwtToken</i>");

  await phone.page.getByLabel("Tell me when a session waits").tap();
  await until(() => !world.machine.read("../state/push.json").includes(phone.mailbox.endpoint));
  expect(phone.isSubscribed()).toBe(false);
});

test("on an iPhone, the settings say that the app must be installed", async () => {
  const phone = await world.device();
  await phone.page.addInitScript(() => {
    navigator.standalone = false;
    delete window.PushManager;
  });
  await phone.pair(world.machine);
  await phone.press("Settings");
  await phone.sees("only an installed app can notify");
});
