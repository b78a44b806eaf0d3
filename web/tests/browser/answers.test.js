/** A real daemon against the generated table of answers, and against the spec's edge cases. */

import { afterAll, beforeAll, expect, test } from "vitest";
import { ANSWERS } from "../../src/protocol/generated/answers";
import { startMachine, startRelay, until } from "./harness/index.js";

let relay, machine, wire, running, exited;

beforeAll(async () => {
  relay = await startRelay();
  machine = await startMachine(relay);
  running = await machine.run(String.raw`git init -q; printf 'a\n\n\nb\n\n'; cat`);
  exited = await machine.run("kill -9 $$");
  wire = machine.wire();
  await until(async () => (await session(exited)).exit);
  await until(async () => (await wire.ask({ type: "peek", id: running })).lines.includes("b"));
});
afterAll(async () => {
  wire?.close();
  await machine?.dispose();
  await relay?.dispose();
});

const session = async (id) => (await machine.json("ls")).find((it) => it.id === id);

test("peek leaves out blank rows, a signal is a number, and unset fields are absent", async () => {
  expect((await wire.ask({ type: "peek", id: running })).lines).toEqual(["a", "b"]);
  expect((await session(exited)).exit).toEqual({ code: 137, signal: 9, reason: "exited" });
  const fields = Object.keys(await session(running));
  expect(fields.filter((field) => ["muted", "notice", "offer"].includes(field))).toEqual([]);
});

test("refusals have the codes that the spec gives", async () => {
  const ended = 999;
  for (const [request, code] of [
    [{ type: "restart", id: running }, "busy"],
    [{ type: "submit", id: running, submitId: "long", text: "x".repeat(300_000) }, "too_large"],
    [{ type: "find", query: "x".repeat(257) }, "bad_path"],
    [{ type: "signal", id: exited, sig: "int" }, "failed"],
    [{ type: "submit", id: exited, submitId: "late", text: "x" }, "failed"],
    [{ type: "notify", id: exited }, "failed"],
    [{ type: "signal", ref: ended, sig: "int" }, "not_found"],
    [{ type: "close", ref: ended }, "not_found"],
    [{ type: "detach", ref: ended }, undefined],
  ]) {
    expect([request.type, (await wire.ask(request)).code]).toEqual([request.type, code]);
  }
});

test("each request gets the answer that the table names", async () => {
  const answers = {};
  const ask = async (type, fields) => {
    const answer = await wire.ask({ type, ...fields });
    answers[type] = answer.code ?? answer.type;
    return answer;
  };
  const id = running;
  const path = machine.write("notes.txt", "hello\n");
  await machine.transom("connect", await machine.pairingLink(), "--as", "self");

  for (const type of ["ping", "clock", "list", "status", "pair", "reload"]) await ask(type);
  await ask("listAgents");
  await ask("followPreviews", { ids: [] });
  await ask("findAgents", { cwd: "~" });
  await ask("decide", { id, question: "none", choices: [0] });
  const { ref } = await ask("attach", { id });
  await ask("resize", { ref, cols: 50, rows: 20 });
  await ask("watch", { ref, visible: true });
  await ask("detach", { ref });
  for (const type of ["peek", "update", "notify", "discardInput", "changes"])
    await ask(type, { id });
  await ask("describeTerminal", { background: "#ffffff" });
  await ask("readHistory", { id, cols: 40, before: 10, after: 10 });
  await ask("readHistoryText", { id });
  await ask("searchHistory", { id, query: "a" });
  await ask("mute", { id, muted: true });
  await ask("submit", { id, submitId: "one", text: "one" });
  await ask("send", { id, submitId: "two", parts: ["two"] });
  await ask("signal", { id, sig: "winch" });
  for (const type of ["stat", "locate"]) await ask(type, { paths: [path] });
  for (const type of ["read", "show", "diff"]) await ask(type, { id, path, area: "untracked" });
  await ask("searchFile", { path, pattern: "hello" });
  await ask("searchProject", { id, pattern: "hello" });
  await ask("readLines", { path, line: 1 });
  await ask("browse", { path: "~" });
  await ask("find", { query: "notes" });
  await ask("findFiles", { query: "notes" });
  await ask("locateNames", { id, names: [{ path }] });
  await ask("describeRepository", { id });
  await ask("checkSave", { path });
  const before = "0".repeat(64);
  await ask("save", { saveId: "a", path, before, after: before, offset: 0, remove: 0, insert: "" });
  for (const type of ["unstage", "stage"]) await ask(type, { root: "~", paths: [path] });
  const { root, staged } = await ask("compare", { id, comparison: { kind: "working" } });
  await ask("readDiffs", { root, files: [] });
  // Git's id for the file's content.
  await ask("readBlob", { root, blob: "ce013625030ba8dba906f756967f9e9ca394464a" });
  await ask("commit", { commitId: "a", root, staged, message: "Add notes" });
  const { relay } = await wire.ask({ type: "status" });
  await ask("openForward", { port: Number(new URL(relay).port), credit: 0 });
  await ask("listPorts", { id });
  await ask("upload", { name: "empty", size: 0 });
  const uploadId = "0".repeat(32);
  await ask("openUpload", { uploadId, name: "half", size: 2 });
  await ask("discardUpload", { uploadId });
  await ask("close", { id: (await ask("spawn", { cmd: ["cat"] })).id });
  await ask("restart", { id: exited });
  const [device] = (await ask("listDevices")).devices;
  await ask("renameDevice", { id: device.id, label: "laptop" });
  await ask("revoke", { id: device.id });

  // The push tests make the first three from a browser, and `transom down` makes the last.
  const elsewhere = ["pushSubscribe", "pushUnsubscribe", "pushTest", "shutdown"];
  // These need a coding agent, and the tests with agents make them.
  elsewhere.push("question", "interrupt", "readConversation");
  // Only a paired device may make this one, as in daemon/tests/system/origins.
  elsewhere.push("describeDevice");
  const expected = Object.entries(ANSWERS).filter(([type]) => !elsewhere.includes(type));
  expect(answers).toEqual(Object.fromEntries(expected));
});
