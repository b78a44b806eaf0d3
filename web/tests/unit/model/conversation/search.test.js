import { signal } from "@preact/signals";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ConversationSearch } from "../../../../src/model/conversation/search";
import { Transcript } from "../../../../src/model/conversation/transcript";

/** A search of `pages` of texts, of which only the last is loaded. `deliver` answers its requests. */
function searchOf(pages) {
  const batch = (start) => ({
    start,
    end: start + 1,
    entries: pages[start].map((text) => (text.type ? text : { type: "note", text })),
  });
  let asked = false;
  const feed = {
    transcript: signal(Transcript.of(batch(pages.length - 1))),
    live: signal(true),
    olderFailure: signal(undefined),
    loadOlder: () => (asked = !feed.transcript.peek().whole),
  };
  const deliver = () => {
    while (asked) {
      asked = false;
      feed.transcript.value = feed.transcript.value.prepend(batch(feed.transcript.value.start - 1));
    }
  };
  const search = new ConversationSearch(feed, (item, result) => item.text ?? result.output.text);
  return { feed, search, deliver };
}

test("stepping back visits every match once, and then comes round", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b"), maxLength: 3 });
  fc.assert(
    fc.property(fc.array(fc.array(text, { maxLength: 3 }), { minLength: 1 }), (pages) => {
      const { search, deliver } = searchOf(pages);
      const total = pages.join().split("a").length - 1;
      search.find("A");
      deliver();
      expect(search.status).toBe(total > 0 ? "found" : "none");
      for (let place = 1; place <= total; place++) {
        expect(search.place).toBe(place);
        search.older();
        deliver();
        if (place === total) continue;
        search.newer();
        expect(search.place).toBe(place);
        search.older();
      }
      expect([search.count, search.place]).toEqual([total, Math.min(total, 1)]);
    }),
    { seed: 13, numRuns: 100 },
  );
});

test("it fetches no more pages than it needs, and looks at results", () => {
  const result = { type: "result", call: "c", output: { text: "a.b (x)\n  y" } };
  const { feed, search, deliver } = searchOf([["old"], [{ type: "call", call: "c" }], [result]]);
  search.find("a.b (X) y");
  expect(search.status).toBe("searching");
  deliver();
  expect([search.status, feed.transcript.value.start]).toEqual(["found", 1]);
});

test("it says that there is no match only when it has read everything", () => {
  const { feed, search, deliver } = searchOf([["one"], ["two"]]);
  feed.olderFailure.value = "Permission denied.";
  search.find("three");
  expect(search.status).toBe("stalled");
  feed.olderFailure.value = undefined;
  deliver();
  expect(search.status).toBe("none");
  feed.live.value = false;
  expect(search.status).toBe("stalled");
  const entries = [{ type: "note", text: "three" }];
  feed.transcript.value = feed.transcript.value.append({ start: 2, end: 3, entries });
  expect(search.status).toBe("found");
  feed.transcript.value = Transcript.of({ start: 0, end: 1, entries: [] });
  expect(search.current.value).toBeUndefined();
});
