/** HTTP, WebSocket frames and cookies, as a preview reads and writes them. */

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Receiver, Sender } from "ws";
import { CookieJar, parseCookie } from "../../../src/protocol/http/cookies";
import { encodeRequestHead, readBody, readResponseHead } from "../../../src/protocol/http/messages";
import { ByteReader, HttpError } from "../../../src/protocol/http/reader";
import {
  acceptFor,
  encodeSocketFrame,
  readSocketMessages,
} from "../../../src/protocol/http/websocket";

fc.configureGlobal({ seed: 18 });
const pieceSizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 });
const latin1 = (text) => Buffer.from(text, "latin1");

/** A reader to which `bytes` come in pieces of these sizes, in turn. */
function readerOf(bytes, sizes = [Infinity]) {
  let [offset, count] = [0, 0];
  const next = () => bytes.subarray(offset, (offset += sizes[count++ % sizes.length]));
  return new ByteReader(async () => (offset < bytes.length ? new Uint8Array(next()) : undefined));
}

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

async function parse(bytes, sizes, method = "GET") {
  const reader = readerOf(bytes, sizes);
  const head = await readResponseHead(reader);
  return { ...head, body: Buffer.concat(await collect(readBody(reader, method, head))) };
}

/** Whatever arrives, the only error is one that a person can be shown. */
const endsCleanly = (reading) => reading.catch((error) => expect(error).toBeInstanceOf(HttpError));

describe("responses", () => {
  test("an interim response and a malformed line are skipped, and other bytes are kept", async () => {
    const text =
      "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.0 404 Not here\nX-A:  \xc3\xa0 \nno colon\n\nbody";
    expect(await parse(latin1(text))).toEqual({
      status: 404,
      statusText: "Not here",
      headers: [["x-a", "\xc3\xa0"]],
      body: latin1("body"),
    });
  });

  test.each([
    ["HEAD", 200],
    ["GET", 204],
    ["GET", 304],
  ])("%s with status %i has no body", async (method, status) => {
    const bytes = latin1(`HTTP/1.1 ${status}\r\nContent-Length: 5\r\n\r\n`);
    expect((await parse(bytes, [1], method)).body).toHaveLength(0);
  });

  const parts = fc.array(fc.uint8Array({ minLength: 1, maxLength: 400 }), { minLength: 1 });
  const framings = {
    counted: (body) => [`Content-Length: ${Buffer.concat(body).length}\r\n\r\n`, ...body],
    chunked: (body) => [
      "Content-Length: 1\r\nTransfer-Encoding: Chunked\r\n\r\n",
      ...body.flatMap((part) => [`${part.length.toString(16)};x=y\r\n`, part, "\r\n"]),
      "0\r\n",
    ],
  };
  test.each(Object.keys(framings))("a %s body is whole however it is cut, or an error", (name) =>
    fc.assert(
      fc.asyncProperty(parts, pieceSizes, fc.nat(), async (body, sizes, cut) => {
        const head = latin1("HTTP/1.1 200 OK\r\n");
        const bytes = Buffer.concat([head, ...framings[name](body).map(latin1)]);
        const followed = Buffer.concat([bytes, latin1("more")]);
        expect((await parse(followed, sizes)).body).toEqual(Buffer.concat(body));
        await expect(parse(bytes.subarray(0, cut % bytes.length), sizes)).rejects.toThrow(
          HttpError,
        );
      }),
    ),
  );

  test.each([
    ["endless headers", "HTTP/1.1 200 OK\r\n", "A: b\r\n"],
    ["an endless line", "HTTP/1.1 200 OK\r\n", "a"],
    ["endless interim responses", "", "HTTP/1.1 103 Hints\r\n\r\n"],
  ])("%s end in an error", async (_, start, repeated) => {
    const pieces = [latin1(start)];
    const reader = new ByteReader(async () => pieces.pop() ?? latin1(repeated.repeat(1000)));
    await expect(readResponseHead(reader)).rejects.toThrow("larger than 256 KiB");
  });

  test("arbitrary input", () => {
    const words = ["\r\n", "\n", ":", "Content-Length:", "Transfer-Encoding:chunked\n", "-1", "ff"];
    const pieces = fc.array(fc.oneof(fc.constantFrom(...words), fc.string({ unit: "binary" })));
    return fc.assert(
      fc.asyncProperty(pieces, (rest) =>
        endsCleanly(parse(latin1(`HTTP/1.1 200 OK\r\n${rest.join("")}`))).then(() => true),
      ),
    );
  });
});

test("a request's parts can't begin another line", () => {
  expect(Buffer.from(encodeRequestHead("GET", "/a?b", [["x-y", "1"]])).toString()).toBe(
    "GET /a?b HTTP/1.1\r\nX-Y: 1\r\n\r\n",
  );
  // U+010A would be a line feed once it is cut to a byte.
  for (const bad of ["\r", "\n", "\0", "\u010a"]) {
    expect(() => encodeRequestHead(`GET${bad}`, "/", [])).toThrow(HttpError);
    expect(() => encodeRequestHead("GET", `/${bad}`, [])).toThrow(HttpError);
    expect(() => encodeRequestHead("GET", "/", [[`a${bad}`, ""]])).toThrow(HttpError);
    expect(() => encodeRequestHead("GET", "/", [["a", bad]])).toThrow(HttpError);
  }
});

describe("WebSocket frames", () => {
  const frame = (opcode, fin, data) => Sender.frame(Buffer.from(data), { opcode, fin });

  test("the key of RFC 6455's example", async () => {
    expect(await acceptFor("dGhlIHNhbXBsZSBub25jZQ==")).toBe("s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
  });

  test.each([0, 125, 126, 65_535, 65_536])("ws and we agree on %i bytes", async (length) => {
    const payload = Uint8Array.from({ length }, (_, index) => index);
    const server = new Receiver({ isServer: true });
    const received = new Promise((resolve) => server.on("message", resolve));
    server.write(Buffer.from(encodeSocketFrame({ opcode: 2, payload })));
    expect((await received).equals(payload)).toBe(true);
    const [message] = await collect(
      readSocketMessages(readerOf(Buffer.concat(frame(2, true, payload)))),
    );
    expect(Buffer.from(message.payload).equals(payload)).toBe(true);
  });

  test("fragments are joined around a ping, however they are cut", () =>
    fc.assert(
      fc.asyncProperty(fc.uint8Array(), fc.uint8Array(), pieceSizes, async (a, b, sizes) => {
        const frames = [frame(1, false, a), frame(9, true, [7]), frame(0, true, b)];
        const reader = readerOf(Buffer.concat(frames.flat()), sizes);
        expect(await collect(readSocketMessages(reader))).toEqual([
          { opcode: 9, payload: Uint8Array.of(7) },
          { opcode: 1, payload: Uint8Array.of(...a, ...b) },
        ]);
      }),
    ));

  test("a message is refused by its stated size, and arbitrary input cleanly", async () => {
    const read = (bytes) => collect(readSocketMessages(readerOf(bytes)));
    await expect(read(Buffer.of(0x82, 127, 0, 0, 0, 0, 1, 0, 0, 1))).rejects.toThrow("16 MiB");
    await fc.assert(
      fc.asyncProperty(fc.uint8Array(), (bytes) => endsCleanly(read(bytes)).then(() => true)),
    );
  });
});

describe("cookies", () => {
  function jarOf(...lines) {
    const jar = new CookieJar();
    for (const line of lines) jar.put(parseCookie(line, "/shop/cart", 0), "server", 0);
    return jar;
  }

  test("a cookie goes to its path and below, the longest path first", () => {
    const jar = jarOf("all=1; Path=/", "here=a=b", "other=3; path=/shopping");
    expect(jar.header("/shop/x", "server", 0)).toBe("here=a=b; all=1");
    expect(jar.header("/shopping", "server", 0)).toBe("other=3; all=1");
  });

  test("a cookie expires, and Max-Age comes before Expires", () => {
    const past = "Expires=Thu, 01-Jan-1970 00:00:00 GMT";
    const jar = jarOf("a=1", `a=; ${past}`, `b=2; Max-Age=10; ${past}`, "c=3; Expires=never");
    expect(jar.header("/shop", "server", 9999)).toBe("b=2; c=3");
    expect(jar.header("/shop", "server", 10_000)).toBe("c=3");
  });

  test("a script neither reads, replaces nor makes an HttpOnly cookie", () => {
    const jar = jarOf("id=1; HttpOnly");
    for (const line of ["id=2", "new=1; httponly"]) {
      expect(jar.put(parseCookie(line, "/shop/", 0), "script", 0)).toBe(false);
    }
    expect(["script", "server"].map((to) => jar.header("/shop", to, 0))).toEqual(["", "id=1"]);
  });

  test("a jar stays small, and keeps the newest", () => {
    const lines = Array.from({ length: 500 }, (_, index) => `c${index}=${"x".repeat(index)}`);
    const header = jarOf(...lines).header("/shop", "server", 0);
    expect(header).toContain("c499=");
    expect(header.length).toBeLessThan(33 << 10);
    expect(parseCookie("a=1\r\nHost: x", "/", 0)).toBeUndefined();
  });
});
