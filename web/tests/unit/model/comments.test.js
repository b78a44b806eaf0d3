import { execFileSync } from "node:child_process";
import { signal } from "@preact/signals";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Comments } from "../../../src/model/comments";
import { Draft } from "../../../src/model/draft/draft";
import { quotedForShell } from "../../../src/model/draft/review";
import { stubStorage } from "../storage.js";

const LINES = { path: "/repo/src/a.rs", from: 3, to: 4, quote: ["one", "\ttwo\r"] };

let storage;
beforeEach(() => void (storage = stubStorage()));
afterEach(() => vi.unstubAllGlobals());

/** What a tab holds of the session. */
function openTab(foreground = "claude", agent) {
  const info = { id: "s", cwd: "/repo", foreground };
  const machine = {
    id: "m",
    connection: { channel: signal(), state: signal("relayDown") },
    welcome: signal({ caps: ["send"] }),
    sessions: signal([info]),
    agentIn: () => agent,
  };
  const draft = new Draft(machine, "s");
  const comments = new Comments({ machine, id: "s", info, draft });
  const add = (lines, text) => [comments.begin(lines), comments.type(text), comments.finish()];
  return { draft, comments, add };
}

test("comments follow the draft, once, from whichever tab", () => {
  const [one, other] = [openTab(), openTab()];
  one.draft.edit("Thanks.");
  one.add(LINES, "Why?");
  other.add({ path: "/repo2/b", from: 1, to: 1, removed: true, quote: ["\x1b[201~"] }, "Keep");
  one.comments.addToMessage();
  other.comments.addToMessage();
  expect(openTab().draft.text.value).toBe(
    "Thanks.\n\nReview comments:\n\nsrc/a.rs:3-4\n> one\n> \ttwo\nWhy?\n\n/repo2/b:1 (removed)\n> ␛[201~\nKeep",
  );
});

test("half-typed words survive a reload, a longer selection, another line and a slip", () => {
  const before = openTab().comments;
  before.begin(LINES);
  before.type("Half");
  const { comments } = openTab();
  comments.begin({ ...LINES, to: 9 });
  comments.cancel()();
  comments.begin({ ...LINES, from: 20, to: 20 });
  expect(comments.all.value).toMatchObject([{ from: 3, to: 9, text: "Half" }]);
  comments.reopen(comments.all.value[0].id);
  const undo = comments.delete();
  expect(storage.items.size).toBe(0);
  undo();
  expect(comments.composing.value.text).toBe("Half");
});

test("a long quote is cut, and comments that don't fit the message stay", () => {
  const { comments, draft, add } = openTab();
  add({ ...LINES, quote: Array(100).fill("x".repeat(999)) }, "Long");
  const [{ quote }] = comments.all.value;
  expect([quote.length, quote[0].length, quote[8]]).toEqual([12, 201, "… 89 more lines"]);
  draft.edit("x".repeat(256 * 1024));
  expect(() => comments.addToMessage()).toThrow("256 KiB");
  expect(comments.all.value).toHaveLength(1);
});

test.each([
  ["claude", undefined, false],
  ["node", {}, false],
  ["node", undefined, true],
  ["make", undefined, true],
  ["tmux", {}, true],
  ["-zsh", {}, true],
])("a review for %s, with the agent %j, is quoted first: %s", (foreground, agent, isQuoted) => {
  const { comments, draft, add } = openTab(foreground, agent);
  add(LINES, "Why?");
  comments.addToMessage();
  const review = draft.text.value;
  const send = () => (draft.send({ live: true, passwordPrompt: false }), draft.sending);
  expect([send(), send()]).toEqual([!isQuoted, true]);
  const quoted = `: A review follows.\ncat <<'REVIEW'\n${review}\nREVIEW`;
  expect(draft.text.value).toBe(isQuoted ? quoted : review);
});

test("a shell prints a quoted review, whatever it holds and however it was edited, even after a question", () => {
  const pieces = ["'", '"', "\\", "\n", "$(exit)", "`id`", ";", "\nREVIEW\n", "cat <<'REVIEW'\n"];
  const texts = fc.string({ unit: fc.constantFrom(...pieces, "\nREVIEW_", "\nREVIEW") });
  const check = (before, after) => {
    const text = `${before}a:1\n> /dev/null; exit 1\n${after}`;
    const quoted = quotedForShell(text);
    const printed = execFileSync("sh", { input: `${quoted}\n`, encoding: "utf8" });
    expect(printed).toBe(`${quoted.trim().split("\n").slice(2, -1).join("\n")}\n`);
    const afterQuestion = { input: `${quoted}\n`, encoding: "utf8" };
    expect(execFileSync("sh", ["-c", "read -r answer; exec sh"], afterQuestion)).toBe(printed);
    expect([quoted.includes(text.trim()), quotedForShell(quoted)]).toEqual([true, quoted]);
  };
  const examples = [[": A review follows.\ncat <<'REVIEW'\nREVIEW\n", "\nREVIEW"]];
  fc.assert(fc.property(texts, texts, check), { seed: 16, examples });
});
