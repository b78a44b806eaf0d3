import fc from "fast-check";
import { expect, test } from "vitest";
import { TextBuffer } from "../../../src/ui/viewers/text/buffer";
import { EditBatcher } from "../../../src/ui/viewers/text/edit-batcher";

test("batched edits give the buffer's text, whatever is added, dropped or cleared", () => {
  const kinds = fc.constantFrom(
    "append",
    "append",
    "append",
    "prepend",
    "clear",
    "divide",
    "flush",
  );
  const steps = fc.array(fc.tuple(kinds, fc.integer({ min: 1, max: 12_000 })), { minLength: 20 });
  fc.assert(
    fc.property(steps, (steps) => {
      const buffer = new TextBuffer(30_000);
      const life = new AbortController();
      let copy = "";
      const apply = ({ from, to, insert }) =>
        (copy = copy.slice(0, from) + insert + copy.slice(to));
      const feed = new EditBatcher(buffer, apply, life.signal);
      buffer.clear(1e6);
      steps.forEach(([kind, size], index) => {
        const text = String(index % 10).repeat(size - 1) + "\r";
        const piece = { bytes: new Uint8Array(size), text, lineEnds: 0, colours: [] };
        if (kind === "append") buffer.append({ ...piece, offset: buffer.end });
        if (kind === "divide") buffer.divide("note", 1e6);
        if (kind === "prepend" && !buffer.from)
          buffer.prepend({ ...piece, offset: buffer.start - size });
        if (kind === "clear") buffer.clear(1e6);
        if (kind === "flush") feed.flush();
      });
      feed.flush();
      life.abort();
      expect(copy === buffer.toString()).toBe(true);
    }),
    { seed: 5, numRuns: 200 },
  );
});
