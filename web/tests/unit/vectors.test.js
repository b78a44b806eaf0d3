import { createPrivateKey, createPublicKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { fromHex, toHex } from "../../src/protocol/bytes";
import { decodeFrame, encodeFrame } from "../../src/protocol/frames";
import { beginChannel, beginPairing } from "../../src/protocol/handshake";
import { applyListChanges, applyPreviewChange } from "../../src/protocol/list-changes";
import { Joiner, split } from "../../src/protocol/records";
import { fakeDaemon } from "./fake-daemon.js";

const WEB = join(import.meta.dirname, "../..");
const vectors = JSON.parse(readFileSync(join(WEB, "../spec/vectors.json"), "utf8"));
vectors.clientMessages.push(
  ...vectors.sendRequests,
  ...vectors.agentsRequests,
  ...vectors.terminalRequests,
  ...vectors.searchRequests,
  ...vectors.namesRequests,
  ...vectors.originsRequests,
  ...vectors.reviewRequests,
  ...vectors.writeRequests,
  ...vectors.forwardRequests,
  ...vectors.uploadRequests,
  ...vectors.listsRequests,
);
vectors.daemonMessages.push(
  ...vectors.sendAnswers,
  ...vectors.agentsAnswers,
  ...vectors.terminalAnswers,
  ...vectors.searchAnswers,
  ...vectors.namesAnswers,
  ...vectors.originsAnswers,
  ...vectors.reviewAnswers,
  ...vectors.writeAnswers,
  ...vectors.forwardAnswers,
  ...vectors.uploadAnswers,
  ...vectors.listsEvents,
);

describe("messages", () => {
  test("fit the app's types field for field, and each type has a vector", () => {
    expect(typeErrors(vectors)).toEqual([]);
  });

  test("don't fit once a field or a message is missing on either side", () => {
    const altered = JSON.parse(JSON.stringify(vectors).replaceAll('"lastSeq"', '"lastOffset"'));
    altered.clientMessages.push({ type: "teleport" });
    altered.daemonMessages = altered.daemonMessages.filter(({ type }) => type !== "submitted");
    const errors = typeErrors(altered).join("\n");
    for (const name of ["lastOffset", "teleport", "submitted"]) expect(errors).toContain(name);
  });

  test("leave a channel as they are spelled", async () => {
    const { channel, sent, settled } = fakeDaemon();
    for (const message of vectors.clientMessages) channel.send(message);
    await settled();
    expect(sent.slice(1)).toEqual(vectors.clientMessages);
  });

  test("arrive through a channel as they are spelled", async () => {
    const { channel, say, events, settled } = fakeDaemon();
    const messages = vectors.daemonMessages.filter(({ type }) => type !== "error");
    for (const { ref } of messages) channel.subscribe(ref, { message: (m) => events.push(m) });
    for (const message of messages) say(message);
    await settled();
    expect(events).toEqual(messages);
  });
});

test.each(vectors.listChanges)("list changes $changes", (vector) => {
  expect(applyListChanges(vector.old, vector.changes)).toStrictEqual(vector.new);
});

test.each(vectors.previewChanges)("preview change $lines", (vector) => {
  expect(applyPreviewChange(vector.old, vector.lines)).toEqual(vector.new);
});

test.each(vectors.frames)("frame $bytes", ({ type, ref, payload, bytes }) => {
  expect(decodeFrame(fromHex(bytes))).toEqual({ type, ref, payload: fromHex(payload) });
  expect(toHex(encodeFrame({ type, ref, payload: fromHex(payload) }))).toBe(bytes);
});

test.each(vectors.badFrames.filter(({ from }) => from === "daemon"))(
  "frame $bytes closes the channel",
  async ({ bytes }) => {
    const { record, ended, settled } = fakeDaemon();
    record(fromHex(`01${bytes}`));
    await settled();
    expect(ended).toEqual(["garbled"]);
  },
);

test.each(vectors.records)("records $records", async ({ records, binary, message }) => {
  expect(await joinAll(records)).toEqual({ binary, bytes: fromHex(message) });
  const plain = `${binary ? "01" : "00"}${message}`;
  expect(split({ binary, bytes: fromHex(message) }).map(toHex)).toEqual([plain]);
});

test.each(vectors.badRecords)("records are refused: $why", async ({ records }) => {
  await expect(joinAll(records)).rejects.toMatchObject({ cause: "garbled" });
});

describe("Noise", async () => {
  const { noise } = vectors;
  const [deviceKey, ephemeral] = await Promise.all(
    [noise.devicePrivate, noise.deviceEphemeral].map(keyPair),
  );
  const peer = { machineId: noise.machineId, daemonKey: fromHex(noise.daemonPublic), deviceKey };
  const pairing = () =>
    beginPairing({ ...peer, secret: fromHex(noise.secret) }, deviceKey, ephemeral, {
      label: noise.pairing.label,
    });

  test("pairing", async () => {
    const { request, finish } = await pairing();
    expect(toHex(request)).toBe(noise.pairing.request);
    expect(await finish(fromHex(noise.pairing.answer))).toEqual(noise.pairing.grant);
  });

  test("a channel", async () => {
    const { request, finish } = await beginChannel(peer, ephemeral);
    expect(toHex(request)).toBe(noise.channel.message1);
    const { sending, receiving } = await finish(fromHex(noise.channel.message2));
    for (const { record, frame } of noise.channel.fromDevice) {
      expect(toHex(await sending.encrypt(fromHex(record)))).toBe(frame);
    }
    for (const { record, frame } of noise.channel.fromDaemon) {
      expect(toHex(await receiving.decrypt(fromHex(frame)))).toBe(record);
    }
  });

  test("a revoked device is told so, and a relay can't forge that", async () => {
    const finish = async (hex) => (await beginChannel(peer, ephemeral)).finish(fromHex(hex));
    const genuine = noise.channel.message2Revoked;
    await expect(finish(genuine)).rejects.toMatchObject({ cause: "revoked" });
    await expect(finish(`${genuine.slice(0, -2)}00`)).rejects.toHaveProperty(
      "name",
      "OperationError",
    );
  });

  test.each([
    [0, "daemonOutdated"],
    [1, "refused"],
    [2, "appOutdated"],
  ])("the lone byte %i means %s", async (byte, cause) => {
    await expect((await pairing()).finish(Uint8Array.of(byte))).rejects.toMatchObject({ cause });
  });
});

async function joinAll(records) {
  const joiner = new Joiner();
  let joined;
  for (const record of records) joined = await joiner.push(fromHex(record));
  return joined;
}

async function keyPair(hex) {
  const pkcs8 = Buffer.from(`302e020100300506032b656e04220420${hex}`, "hex");
  const key = createPublicKey(createPrivateKey({ key: pkcs8, format: "der", type: "pkcs8" }));
  return {
    privateKey: await crypto.subtle.importKey("pkcs8", pkcs8, "X25519", false, ["deriveBits"]),
    publicKey: new Uint8Array(key.export({ type: "spki", format: "der" }).subarray(-32)),
  };
}

/**
 * The app decodes nothing at run time, so the compiler checks the vectors against its types: each
 * vector must be a message that the app has, and each message that it has must have a vector.
 */
function typeErrors({ clientMessages, daemonMessages }) {
  const check = (union, messages) => {
    const types = messages.map(({ type }) => JSON.stringify(type));
    const literals = messages.map((message) => JSON.stringify({ ...message, reqId: undefined }));
    return [
      ...literals.map((literal, i) => `(${literal}) satisfies wire.${union}Of<${types[i]}>;`),
      `(null! as Exclude<wire.${union}["type"], ${types.join(" | ")}>) satisfies never;`,
    ];
  };
  const file = join(WEB, "src/vectors.ts");
  const source = [
    `import type * as wire from "./protocol/messages";`,
    ...check("ClientMessage", clientMessages),
    ...check("DaemonMessage", daemonMessages),
  ].join("\n");
  const options = {
    strict: true,
    noLib: true,
    types: [],
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    module: ts.ModuleKind.ESNext,
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => (name === file ? source : ts.sys.readFile(name));
  const library = ts.getDefaultLibFilePath(options).replace("lib.d.ts", "lib.es5.d.ts");
  const program = ts.createProgram([library, file], options, host);
  return program
    .getSemanticDiagnostics(program.getSourceFile(file))
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, " "));
}
