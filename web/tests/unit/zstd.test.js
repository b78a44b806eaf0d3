import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { concat } from "../../src/protocol/bytes";
import { MESSAGE } from "../../src/protocol/generated/limits";
import { Joiner } from "../../src/protocol/records";
import { loadZstd } from "../../src/platform/zstd";

const vectors = JSON.parse(readFileSync(new URL("../../../spec/vectors.json", import.meta.url)));
const beginZstd = await loadZstd();
const fromHex = (hex) => new Uint8Array(Buffer.from(hex, "hex"));
const GARBLED = { cause: "garbled" };

fc.configureGlobal({ seed: 1 });

async function joinAll(records, joiner = new Joiner(beginZstd)) {
  const messages = [];
  for (const record of records) messages.push((await joiner.push(record))?.bytes);
  return messages.filter(Boolean);
}

/** A record that begins a stream with the largest window. Each block repeats one byte. */
function runs(lengths) {
  const header = (bits) => [bits & 255, (bits >> 8) & 255, bits >> 16];
  const blocks = lengths.map((length) => [...header((length << 3) | 2), 7]);
  return concat([fromHex("1928b52ffd0060"), blocks.flat()]);
}

test.each(vectors.zstdRecords)("$what", async ({ records, messages }) => {
  expect(await joinAll(records.map(fromHex))).toEqual(messages.map(fromHex));
});

test.each(vectors.badZstdRecords)("a stream is refused: $why", async ({ records }) => {
  const joiner = new Joiner(beginZstd);
  await joinAll(records.slice(0, -1).map(fromHex), joiner);
  await expect(joiner.push(fromHex(records.at(-1)))).rejects.toMatchObject(GARBLED);
});

test("a channel that did not ask for zstd refuses its flags", async () => {
  for (const record of [runs([1]), fromHex("10")]) {
    await expect(new Joiner().push(record)).rejects.toThrow("an unknown record flag");
  }
});

test("a message stops at 1 MiB, and a bomb of 2 GB leaves another channel's stream alone", async () => {
  const [{ records, messages }] = vectors.zstdRecords;
  const other = new Joiner(beginZstd);
  await other.push(fromHex(records[0]));

  const blocks = (count) => Array(count).fill(MESSAGE / 8);
  expect((await joinAll([runs(blocks(8))]))[0].length).toBe(MESSAGE);
  await expect(joinAll([runs([...blocks(8), 1])])).rejects.toThrow("over 1 MiB");
  await expect(joinAll([runs(blocks(16_000))])).rejects.toThrow("over 1 MiB");

  expect(await joinAll(records.slice(1).map(fromHex), other)).toEqual(
    messages.slice(1).map(fromHex),
  );
});

test("a damaged stream is decoded or refused as garbled", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 }),
      async (damage) => {
        const records = vectors.zstdRecords.flatMap(({ records }) => records.map(fromHex));
        for (const [index, at, byte] of damage) {
          const record = records[index % records.length];
          record[at % record.length] = byte;
        }
        await joinAll(records).catch((error) => expect(error).toMatchObject(GARBLED));
      },
    ),
  ));
