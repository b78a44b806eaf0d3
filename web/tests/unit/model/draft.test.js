import { signal } from "@preact/signals";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Draft } from "../../../src/model/draft/draft";
import { partsOf, withPath } from "../../../src/model/draft/parts";
import { ANSWERS } from "../../../src/protocol/generated/answers";
import { fakeDaemon } from "../fake-daemon.js";

const CONTEXT = { seen: 42, live: true, passwordPrompt: false };
/** Long enough for a new page to take up what the old one left. */
const RELOAD_MS = 500;

beforeEach(() => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] }));
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

/** A draft, and a daemon that gives each id one outcome, as spec/messages.md says. */
function setUp(caps = ["send"]) {
  const items = new Map();
  vi.stubGlobal("navigator", {});
  vi.stubGlobal("localStorage", {
    getItem: (key) => items.get(key),
    setItem: (key, value) => items.set(key, value),
    removeItem: (key) => items.delete(key),
  });
  const listeners = new Set();
  vi.stubGlobal("addEventListener", (_, listener) => listeners.add(listener));
  vi.stubGlobal("removeEventListener", (_, listener) => listeners.delete(listener));
  const outcomes = new Map();
  let daemon;
  const newMachine = () => ({
    id: "m",
    connection: { channel: signal(), state: signal("relayDown") },
    welcome: signal({ caps }),
    sessions: signal([]),
    agentIn: () => world.agent,
  });
  const world = {
    items,
    machine: newMachine(),
    requests: [],
    typed: [],
    outcome: "delivered",
    /** How far the daemon's clock is ahead. */
    skew: 0,
    /** The browser tells its tabs that storage has changed. */
    tellTabs() {
      for (const listener of listeners) listener({ key: "transom.1.m.draft.s" });
    },
    /** A second tab, which has no connection. */
    openTab: () => new Draft(newMachine(), "s"),
    connect() {
      if (world.machine.connection.channel.value) return;
      daemon = fakeDaemon();
      world.machine.connection.channel.value = daemon.channel;
      world.machine.connection.state.value = "online";
    },
    disconnect() {
      world.machine.connection.channel.value = undefined;
      world.machine.connection.state.value = "relayDown";
      daemon?.channel.close();
      daemon = undefined;
    },
    /** The daemon takes what has been sent. Without `answer`, its answers are lost. */
    async serve(answer = true) {
      await daemon?.settled();
      for (const request of daemon?.sent.splice(0) ?? []) {
        const { type, reqId, submitId, parts, text, waited } = request;
        if (submitId) world.requests.push(request);
        if (submitId && !outcomes.has(submitId)) {
          outcomes.set(submitId, waited > 120_000 ? "stale" : world.outcome);
          if (outcomes.get(submitId) === "delivered") world.typed.push(text ?? parts.join(""));
        }
        const reply = type === "send" ? { outcome: outcomes.get(submitId) } : {};
        if (type === "clock") reply.now = Date.now() + world.skew;
        if (answer && reqId) daemon.say({ type: ANSWERS[type], ...reply, reqId });
      }
      await daemon?.settled();
    },
    async serveAll() {
      world.connect();
      for (let round = 0; round < 5; round++) await world.serve();
    },
    /** Connects, and lets a first message read the daemon's clock. */
    async warmUp() {
      world.send("first");
      await world.serveAll();
      world.requests.length = world.typed.length = 0;
    },
    reload() {
      world.draft?.dispose();
      world.disconnect();
      world.machine = newMachine();
      world.draft = new Draft(world.machine, "s");
      vi.advanceTimersByTime(RELOAD_MS);
    },
    send(text, context = CONTEXT) {
      world.draft.edit(text, context.passwordPrompt);
      world.draft.send(context);
    },
    note: () => world.draft.note.value?.text,
  };
  world.reload();
  return world;
}

test("a message says what was seen, and how long it waited unless it left at once", async () => {
  const world = setUp();
  await world.warmUp();
  world.send("hello");
  await world.serve(false);
  vi.advanceTimersByTime(5000 - RELOAD_MS);
  world.reload();
  await world.serveAll();
  const [first, repeat] = world.requests;
  expect([first.seen, first.waited]).toEqual([42, undefined]);
  expect(repeat).toMatchObject({ submitId: first.submitId, seen: 42, waited: 5000 });
  expect([world.typed, world.draft.text.value]).toEqual([["hello"], ""]);
});

/** Types each line and presses Enter, faster than the daemon answers. */
function sendInARow({ draft }, lines) {
  for (const line of lines) {
    draft.edit(draft.text.value + line);
    draft.send(CONTEXT);
  }
}

test("messages that are sent before the first is confirmed follow it, each once", async () => {
  const world = setUp();
  await world.warmUp();
  sendInARow(world, ["ls", "", "pwd", "", "date"]);
  world.draft.edit("lspwddatewho");
  await world.serveAll();
  expect([world.typed, world.draft.text.value]).toEqual([["ls", "pwd", "date"], "who"]);
  expect(world.requests.map(({ waited }) => waited)).toEqual([undefined, undefined, undefined]);
});

test("a queued message says if it waited long, and stays if it is edited or the first fails", async () => {
  const world = setUp();
  await world.warmUp();
  sendInARow(world, ["ls", "pwd"]);
  vi.advanceTimersByTime(2000);
  await world.serveAll();
  expect(world.requests.at(-1)).toMatchObject({ parts: ["pwd"], seen: 42, waited: 2000 });

  world.requests.length = 0;
  sendInARow(world, ["one", "rm x"]);
  for (const text of ["onerm ", "onerm x"]) world.draft.edit(text);
  await world.serveAll();
  world.outcome = "blocked";
  sendInARow(world, ["", "yes"]);
  await world.serveAll();
  expect(world.requests.map(({ parts }) => parts[0])).toEqual(["one", "rm x"]);
  expect(world.draft.text.value).toBe("rm xyes");
});

test("a message for a hidden terminal is never a key, and stays out of an open question", async () => {
  const world = setUp();
  const hidden = { ...CONTEXT, hidden: true };
  await world.warmUp();
  world.agent = { state: "needs_decision" };
  world.send("1", hidden);
  await world.serveAll();
  expect([world.requests, world.draft.text.value]).toEqual([[], "1"]);
  expect(world.note()).toMatch(/^Not sent.*in the terminal/);

  world.agent = { state: "idle" };
  expect(world.draft.noteText).toMatch(/^Not sent.*has closed/);
  world.disconnect();
  world.send("2", hidden);
  world.reload();
  await world.serveAll();
  world.send("3");
  await world.serveAll();
  expect([world.typed, world.draft.text.value]).toEqual([["2 ", "3"], ""]);
});

test.each([
  ["/model", "If /model opens a menu, that is in the terminal."],
  ["/clear", undefined],
  ["/etc/hosts", undefined],
])("%s, sent to a hidden terminal, leaves the note %s", async (text, note) => {
  const world = setUp();
  world.send(text, { ...CONTEXT, hidden: true });
  await world.serveAll();
  expect([world.typed, world.note()]).toEqual([[text], note]);
});

test("each copy says when it left by the daemon's clock, which is read again after a refusal", async () => {
  const world = Object.assign(setUp(), { skew: 7000 });
  world.connect();
  for (const [outcome, skew] of [
    ["delivered", 7000],
    ["stale", 900_000],
    ["delivered", 900_000],
  ]) {
    Object.assign(world, { outcome, skew }).send(outcome);
    await world.serveAll();
  }
  expect(world.requests.map(({ leftAt, waited }) => [leftAt - Date.now(), waited])).toEqual([
    [7000, 0],
    [7000, undefined],
    [900_000, undefined],
  ]);
});

test.each([
  ["an edit", (tab) => tab.edit("")],
  ["Cancel", (tab) => tab.cancel()],
])("%s in another tab withdraws a message, even if its own tab slept", async (_, withdraw) => {
  const world = setUp();
  world.send("wrong");
  const tab = world.openTab();
  expect([tab.text.value, tab.wait.value]).toEqual(["wrong", "connection"]);
  withdraw(tab);
  await world.serveAll();
  expect([world.typed, world.draft.text.value]).toEqual([[], tab.text.value]);
  expect([world.draft.wait.value, tab.wait.value]).toEqual([undefined, undefined]);
});

test("tabs show one text, and one outcome of a message that another tab took back too late", async () => {
  const world = setUp();
  await world.warmUp();
  const tab = world.openTab();
  world.send("deploy");
  await world.serve(false);
  world.disconnect();
  world.tellTabs();
  expect([tab.text.value, tab.wait.value]).toEqual(["deploy", "confirmation"]);
  tab.cancel();
  world.tellTabs();
  await world.serveAll();
  world.tellTabs();
  expect([world.typed, tab.text.value, tab.wait.value]).toEqual([["deploy"], "", undefined]);
  expect(tab.note.value.text).toMatch(/Too late.*deploy/);
});

test("the offer to press Enter goes with any edit, and clears only what was sent", async () => {
  const world = Object.assign(setUp(), { outcome: "unconfirmed" });
  const { draft } = world;
  await world.warmUp();
  draft.edit("first!");
  expect([draft.note.value.kind, world.note()]).toEqual([undefined, expect.stringMatching(/keys/)]);
  draft.edit("another");
  expect(world.note()).toBeUndefined();

  world.send("hidden");
  draft.edit("hidden and more");
  await world.serveAll();
  draft.enteredByHand();
  expect([draft.text.value, world.note()]).toEqual([" and more", undefined]);
});

test.each(["unconfirmed", "discarded"])("%s allows for lines already entered", async (outcome) => {
  const world = Object.assign(setUp(), { outcome });
  world.send("one\ntwo");
  await world.serveAll();
  expect(world.note()).toMatch(/lines may already have been entered/);
  expect(world.draft.note.value.kind).toBeUndefined();
});

test("blank lines alone are not sent, and the note says why", () => {
  const world = setUp();
  world.send("\n\n");
  expect([world.draft.sending, world.note()]).toEqual([false, expect.stringMatching(/blank/)]);
});

test("a password stays unstored while it is corrected, but what replaces it is stored", () => {
  const world = setUp();
  world.draft.edit("hunter2", true);
  for (const text of ["hunter3", "Hunter3", "Hun"]) {
    world.draft.edit(text);
    expect(world.items.size).toBe(0);
  }
  world.draft.edit("no secret");
  world.reload();
  expect(world.draft.text.value).toBe("no secret");
});

test.each([
  ["breaks", (world) => world.disconnect(), 0],
  ["is silent", () => {}, 1500],
])("with an older daemon, a link that %s ends the message at once", async (_, fail, ms) => {
  const world = setUp([]);
  world.connect();
  world.send("text");
  fail(world);
  await vi.advanceTimersByTimeAsync(ms);
  expect([world.draft.sending, world.note()]).toEqual([false, expect.stringMatching(/^Not sent/)]);
});

test("an answer to a screen that has not caught up counts as having waited", async () => {
  const world = setUp();
  world.connect();
  world.send("yes", { ...CONTEXT, live: false });
  await world.serveAll();
  expect(world.requests).toMatchObject([{ seen: 42, waited: 0 }]);
});

test.each([
  ["stale", /Not sent.*too long/],
  ["changed", /Not sent.*screen changed/],
  ["discarded", /Stopped before Enter/],
  ["invented later", /Enter was not pressed/],
])("the outcome %s keeps the text, and sending again uses a new id", async (outcome, words) => {
  const world = Object.assign(setUp(), { outcome });
  world.send("text");
  await world.serveAll();
  expect([world.note(), world.draft.text.value]).toEqual([expect.stringMatching(words), "text"]);
  world.outcome = "delivered";
  for (const [ms, typed] of [
    [100, []],
    [1000, ["text"]],
  ]) {
    vi.advanceTimersByTime(ms);
    world.draft.send(CONTEXT);
    await world.serveAll();
    expect(world.typed).toEqual(typed);
  }
});

test("a copy that was withdrawn on its way is stopped, and the correction goes", async () => {
  const world = setUp();
  await world.warmUp();
  world.send("wrong");
  await vi.advanceTimersByTimeAsync(0);
  world.disconnect();
  world.send("right");
  await world.serveAll();
  expect(world.requests.map(({ parts }) => parts)).toEqual([["wrong"], ["right"]]);
  expect([world.typed, world.note()]).toEqual([["right"], undefined]);
});

test("a password that waits is not stored, and a reload says so", () => {
  const world = setUp();
  world.send("hunter2", { ...CONTEXT, passwordPrompt: true });
  expect([...world.items.values()].join()).not.toContain("hunter2");
  world.reload();
  expect([world.note(), world.draft.sending]).toEqual([expect.stringMatching(/not kept/), false]);
});

test("a withdrawn message doesn't come back after a reload when storage was full", async () => {
  const world = setUp();
  world.send("wrong");
  localStorage.setItem = () => {
    throw new Error("full");
  };
  world.draft.cancel();
  world.reload();
  await world.serveAll();
  expect(world.typed).toEqual([]);
});

test("a revoked device is told that its message was not sent", async () => {
  const world = setUp();
  world.send("text");
  world.machine.connection.state.value = "revoked";
  await vi.advanceTimersByTimeAsync(0);
  expect(world.note()).toMatch(/Not sent.*was revoked/);
});

test("an older daemon gets nothing that waited, and no repeat of what was withdrawn", async () => {
  const world = setUp([]);
  world.connect();
  world.send("into a dead socket");
  world.disconnect();
  await world.serveAll();
  expect([world.requests, world.note()]).toEqual([[], expect.stringMatching(/had to wait/)]);

  world.send("in doubt");
  await world.serve();
  world.disconnect();
  world.draft.cancel();
  await world.serveAll();
  expect([world.requests, world.note()]).toEqual([[], expect.stringMatching(/may have been sent/)]);
});

test("whatever happens, a text is typed at most once for each Send, and never in silence once withdrawn", async () => {
  const steps = fc.constantFrom(
    ..."send edit cancel connect disconnect serve lose reload".split(" "),
  );
  const property = fc.asyncProperty(
    fc.array(steps, { maxLength: 25, size: "max" }),
    async (script) => {
      const world = setUp();
      const [withdrawnOffline, told] = [[], new Set()];
      const edit = (text) => {
        const neverLeft = world.draft.wait.value === "connection";
        if (neverLeft) withdrawnOffline.push(world.draft.text.value);
        world.draft.edit(text);
      };
      for (const [index, step] of script.entries()) {
        if (step === "send" || step === "edit") edit(`<${index}>`);
        if (step === "send") world.draft.send(CONTEXT);
        else if (step === "cancel") world.draft.cancel();
        else if (step === "lose") await world.serve(false).then(world.disconnect);
        else await world[step]?.();
        await vi.advanceTimersByTimeAsync(0);
        told.add(world.note());
      }
      await world.serveAll();
      const accounts = [...told, world.note(), world.items.get("transom.1.m.history")].join();
      expect(new Set(world.typed).size).toBe(world.typed.length);
      expect(world.typed.filter((text) => withdrawnOffline.includes(text))).toEqual([]);
      expect(world.typed.filter((text) => !accounts.includes(text))).toEqual([]);
      expect(world.draft.wait.value).toBeUndefined();
      world.draft.dispose();
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a picture goes before its caption for an agent, and last for a shell", () => {
  const [a, b] = ["/s/inbox/a.png", "/App Support/it's/inbox/b.JPG"];
  const quoted = `'/App Support/it'\\''s/inbox/b.JPG'`;
  const text = withPath(withPath("compare", a, "claude"), b, "claude");
  expect(partsOf(text, "claude")).toEqual([`${a} `, quoted, " compare"]);
  expect(partsOf(withPath("", a, "codex"), "codex")).toEqual([a]);
  expect(partsOf(withPath("file", a, "-zsh"), "-zsh")).toEqual([`file ${a} `]);
  expect(withPath("read", "/s/inbox/a.txt", "claude")).toBe("read /s/inbox/a.txt ");
});

test("the parts are the text in its order, at most 64, and none is blank", () => {
  const unit = fc.constantFrom(" /s/inbox/a.png ", "'/a b/inbox/c.gif'", "word", " ", "\n", "'");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 300, size: "max" }), (text) => {
      fc.pre(text.trim() !== "");
      const parts = partsOf(text, "claude");
      expect(parts.join("").trim()).toBe(text.trim());
      expect([parts.length <= 64, parts.every((part) => part.trim())]).toEqual([true, true]);
    }),
    { seed: 1 },
  );
});
