import { setImmediate } from "node:timers/promises";
import { signal } from "@preact/signals";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { OpenQuestion } from "../../../src/model/questions/open-question";
import { WireError, lost } from "../../../src/protocol/errors";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

/** A session's question, whose daemon the test plays by settling `requests`. */
function setUp() {
  const items = new Map();
  vi.stubGlobal("localStorage", {
    getItem: (key) => items.get(key),
    setItem: (key, value) => items.set(key, value),
    removeItem: (key) => items.delete(key),
  });
  const [listed, online, requests] = [signal(), signal(true), []];
  const machine = {
    id: "m",
    agentIn: () => ({ question: listed.value, state: listed.value ? "needs_decision" : "working" }),
    get online() {
      return online.value;
    },
    request: (message) =>
      new Promise((resolve, reject) => requests.push({ message, resolve, reject })),
  };
  const draft = {
    text: signal(""),
    edit: (text) => (draft.text.value = text),
    keyPressed() {},
    showNote: (note) => (draft.note = note),
  };
  const newModel = () => new OpenQuestion(machine, "s", () => draft);
  /** Settles the oldest request with an answer or an error. */
  const answer = async (result) => {
    requests.shift()[result instanceof Error ? "reject" : "resolve"](result);
    await setImmediate();
  };
  const ask = async (id, title = id) => {
    listed.value = id;
    await answer({ question: { id, title } });
    return model.question.value;
  };
  const model = newModel();
  return { model, newModel, listed, online, requests, draft, items, answer, ask };
}

test("a card can be answered only while the list names its question", async () => {
  const { model, listed, requests, answer, ask } = setUp();
  await ask("a");
  listed.value = "b";
  expect(model.current.value).toBe(false);
  await answer({ question: { id: "c" } });
  expect(model.current.value).toBe(false);
  listed.value = "c";
  expect([model.question.value, model.current.value, requests]).toEqual([{ id: "c" }, true, []]);
  listed.value = undefined;
  listed.value = "d";
  expect(model.question.value).toBeUndefined();
});

test("a question is fetched again on the next channel, or on request after an error", async () => {
  const { model, listed, online, answer } = setUp();
  listed.value = "a";
  online.value = false;
  await answer(lost());
  expect(model.fetchProblem.value).toBeUndefined();
  online.value = true;
  await answer(new WireError("failed", "The holder is busy."));
  expect(model.fetchProblem.value).toBe("The holder is busy.");
  void model.fetch();
  await answer({ question: { id: "a" } });
  expect([model.question.value, model.fetchProblem.value]).toEqual([{ id: "a" }, undefined]);
});

test("a tap on a card that has been replaced sends nothing", async () => {
  const { model, requests, ask } = setUp();
  const first = await ask("a");
  await ask("b");
  await model.decide(first, [0]);
  expect(requests).toEqual([]);
  expect(model.report.value).toMatch(/not sent/);
});

test("an answer leaves once, and neither waits for the connection nor is repeated", async () => {
  const { model, online, requests, answer, ask } = setUp();
  const question = await ask("a");
  void model.decide(question, [0]);
  void model.decide(question, [1]);
  expect(requests.map(({ message }) => message)).toEqual([
    { type: "decide", id: "s", question: "a", choices: [0] },
  ]);
  online.value = false;
  await answer(lost());
  await model.decide(question, [0]);
  online.value = true;
  await setImmediate();
  expect(requests).toEqual([]);
  expect(model.report.value).toMatch(/may or may not have arrived/);
});

test.each([
  [{ outcome: "applied" }, undefined],
  [{ outcome: "stale" }, /^Your answer was not sent.*message box/],
  [{ outcome: "without_reason" }, /reason did not reach it.*message box/],
  [{ outcome: "unconfirmed" }, /did not react as expected.*message box/],
  [{ outcome: "from_a_later_release" }, /did not react as expected.*message box/],
  [lost(), /connection was lost.*message box/],
  [new WireError("timeout", "No answer."), /may or may not.*message box/],
  [new WireError("failed", "It is busy."), /It is busy.*message box/],
])("text that ends as %j is delivered, or joins the draft", async (result, report) => {
  const { model, listed, draft, items, answer, ask } = setUp();
  draft.edit("half a message");
  const question = await ask("a");
  model.enter({ text: "too risky" });
  void model.decide(question, [], "too risky");
  // The list can say that the question has closed before the outcome arrives.
  listed.value = undefined;
  await answer(result);
  expect(model.report.value).toEqual(report && expect.stringMatching(report));
  expect(draft.text.value).toBe(report ? "half a message\ntoo risky" : "half a message");
  expect([model.entered.value.text, items.size]).toEqual(["", 0]);
});

test("text that is too long stays in the card", async () => {
  const { model, requests, ask } = setUp();
  const text = "é".repeat(2049);
  const question = await ask("a");
  model.enter({ text });
  await model.decide(question, [], text);
  expect([requests, model.entered.value.text]).toEqual([[], text]);
  expect(model.report.value).toMatch(/at most 4 KiB/);
});

test("what was entered never passes to the next question", async () => {
  const { model, draft, ask } = setUp();
  await ask("a");
  model.enter({ ticked: [1], text: "neither", writing: true });
  await ask("b");
  expect(model.entered.value).toEqual({ ticked: [], text: "", writing: false });
  expect(draft.text.value).toBe("neither");
  expect(model.report.value).toMatch(/closed before you sent/);
});

test("what was entered stays when only the question's id changes", async () => {
  const { model, draft, ask } = setUp();
  const entered = { ticked: [1], text: "neither", writing: true };
  await ask("a", "Which?");
  model.enter(entered);
  await ask("b", "Which?");
  expect([model.entered.value, draft.text.value]).toEqual([entered, ""]);
});

test("a report stays over the question that follows at once, and not over a later one", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { model, answer, ask } = setUp();
  void model.decide(await ask("a"), [0]);
  await answer({ outcome: "stale" });
  await ask("b");
  expect(model.report.value).toMatch(/not sent/);
  vi.advanceTimersByTime(60_000);
  await ask("c");
  expect(model.report.value).toBeUndefined();
});

test("text survives a reload, in the draft", async () => {
  const { model, newModel, draft, items, ask } = setUp();
  await ask("a");
  model.enter({ text: "use pnpm" });
  model.dispose();
  newModel().recoverStoredText();
  expect([draft.text.value, items.size]).toEqual(["use pnpm", 0]);
  expect(draft.note).toMatch(/may not have been sent/);
});

test("in any order of events, each word is delivered or kept, exactly once", async () => {
  const outcomes = ["applied", "stale", "without_reason", "unconfirmed", "lost"];
  const step = fc.constantFrom("ask", "close", "write", "send", "allow", "flip", ...outcomes);
  const property = fc.asyncProperty(fc.array(step, { size: "+1" }), async (steps) => {
    const { model, listed, online, requests, draft, answer } = setUp();
    const [written, delivered] = [[], []];
    for (const [serial, name] of [...steps, "stale", "stale"].entries()) {
      const [question, { text }] = [model.question.value, model.entered.value];
      if (name === "ask") listed.value = `q${serial}`;
      else if (name === "close") listed.value = undefined;
      else if (name === "flip") online.value = !online.value;
      else if (name === "send" && question && text) void model.decide(question, [], text);
      else if (name === "allow" && question) void model.decide(question, [0]);
      else if (name === "write" && question && !model.sending.value) {
        written.push(`w${serial}`);
        model.enter({ text: `${text} w${serial}` });
      } else if (outcomes.includes(name) && requests[0]?.message.type === "decide") {
        if (name === "applied") delivered.push(requests[0].message.text);
        await answer(name === "lost" ? lost() : { outcome: name });
      }
      while (requests[0]?.message.type === "question") {
        await answer({ question: { id: listed.value, title: serial % 2 } });
      }
    }
    const found = [...delivered, draft.text.value, model.entered.value.text].join(" ");
    expect(found.match(/w\d+/g)?.sort() ?? []).toEqual(written.sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
