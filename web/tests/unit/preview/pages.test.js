/** What the app does to a previewed page's documents and responses, and with its address line. */

import { expect, onTestFinished, test, vi } from "vitest";
import { typedAddress } from "../../../src/model/preview/address";
import { ResponseCache } from "../../../src/model/preview/cache";
import { withScript } from "../../../src/model/preview/documents";
import { MAX_PROBLEMS, Problems } from "../../../src/model/preview/problems";
import { Requests } from "../../../src/model/preview/requests";
import { CHUNKS_AHEAD } from "../../../src/protocol/preview";

test.each([
  "<!DOCTYPE html>|<html><head>",
  "\ufeff <!-- a > b -->\n<?xml x?><!doctype html PUBLIC 'x'>|<p>",
  "<!-- no doctype -->|<p>é",
  "|text",
  "|",
])("the shim goes to the mark in %j, however that is cut", async (marked) => {
  const bytes = Buffer.from(marked.replace("|", ""));
  for (let cut = 0; cut <= bytes.length; cut++) {
    const parts = [];
    const body = [bytes.subarray(0, cut), bytes.subarray(cut)];
    for await (const part of withScript(body, "/s")) parts.push(part);
    expect(`${Buffer.concat(parts)}`).toBe(marked.replace("|", '<script src="/s"></script>'));
  }
});

test.each([
  ["/a b?c#d", "http://127.0.0.1:5173/a%20b?c#d"],
  ["//example.net", "http://127.0.0.1:5173//example.net"],
  [" 3000/x", "http://localhost:3000/x"],
  ["127.0.0.1:80", "http://127.0.0.1/"],
  ["http://[::1]:8000", "http://[::1]:8000/"],
  ["localhost.example.net", undefined],
  ["localhost@example.net", undefined],
  ["70000", undefined],
  ["0", undefined],
  ["", undefined],
])("the address %j means %s", (typed, meant) => {
  expect(typedAddress(typed, "http://127.0.0.1:5173/now")?.href).toBe(meant);
});

test("problems are few and short, and hide nothing", () => {
  const problems = new Problems();
  for (let i = 0; i < 100; i++) problems.add(`${i} \x1b[31m\u202e\u{e0041}${"x".repeat(9999)}`, i);
  expect(problems.list.value).toHaveLength(MAX_PROBLEMS);
  expect(problems.list.value.at(-1).text).toMatch(/^99 x{900,1000}…$/);
  problems.clear(98);
  expect(problems.list.value).toHaveLength(2);
});

test("an endless response is fetched only as the page reads it, and then only up to a limit", async () => {
  let [made, ended] = [0, undefined];
  function* endless() {
    for (;;) yield (made++, new Uint8Array(1 << 20));
  }
  const respond = async (_, signal) => {
    ended = signal;
    return { status: 200, statusText: "", headers: [], body: endless() };
  };
  const problems = [];
  const requests = new Requests({
    site: { respond },
    origins: { preview: "https://preview.test", app: "https://app.test" },
    onProblem: (text) => problems.push(text),
  });
  onTestFinished(() => requests.close());
  const worker = requests.connect();
  const received = [];
  worker.onmessage = ({ data }) => received.push(data.type);
  const texts = { referrer: "", mode: "cors", destination: "", credentials: "omit" };
  const request = { method: "GET", url: "https://preview.test/", headers: [], ...texts };
  worker.postMessage({ type: "request", id: 1, request });
  await vi.waitUntil(() => received.length > CHUNKS_AHEAD, 30_000);
  expect(made).toBe(CHUNKS_AHEAD + 1);

  for (let i = 0; i < 1000; i++) worker.postMessage({ type: "pull", id: 1 });
  await vi.waitUntil(() => received.includes("fail"), 30_000);
  expect([made, ended.aborted]).toEqual([129, true]);
  expect(problems).toEqual([expect.stringContaining("at most 128 MiB")]);
});

test.each([
  [{ etag: '"1"' }, [[], [["if-none-match", '"1"']]]],
  [{ "last-modified": "then" }, [[], [["if-modified-since", "then"]]]],
  [{ "cache-control": "max-age=31536000,immutable", vary: "Origin" }, [[]]],
  [{ etag: '"1"', "cache-control": "no-store" }, [[], []]],
  [{ etag: '"1"', vary: "Origin, Cookie" }, [[], []]],
  [{}, [[], []]],
])("a script with the fields %j is asked for with %j", async (fields, expected) => {
  const [cache, asked] = [new ResponseCache(), []];
  const ask = async (conditions) => {
    asked.push(conditions);
    const [status, body] = conditions.length > 0 ? [304, []] : [200, [Uint8Array.of(7)]];
    return { status, headers: Object.entries(fields), body };
  };
  for (let i = 0; i < 2; i++) expect(await throughCache(cache, "/a", ask)).toEqual([200, 7]);
  expect(asked).toEqual(expected);
});

test("the cache takes a changed file, and drops the oldest when it is full", async () => {
  const [cache, asked] = [new ResponseCache(), []];
  const serving = (byte) => async (conditions) => {
    asked.push(conditions[0]?.[1]);
    const body = [new Uint8Array(7 << 20).fill(byte)];
    return { status: 200, headers: [["etag", `${byte}`]], body };
  };
  for (const byte of [1, 2, 3]) {
    expect(await throughCache(cache, "/a", serving(byte))).toEqual([200, byte]);
  }
  expect(asked).toEqual([undefined, "1", "2"]);
  for (const path of ["/b", "/c", "/d", "/e", "/b", "/a"])
    await throughCache(cache, path, serving(4));
  expect(asked.slice(-2)).toEqual(["4", undefined]);
});

/** The status, and the first byte of each chunk. */
async function throughCache(cache, path, ask) {
  const request = { method: "GET", destination: "script", path, headers: [] };
  const { status, body } = await cache.respond(request, ask);
  const result = [status];
  for await (const bytes of body) result.push(bytes[0]);
  return result;
}
