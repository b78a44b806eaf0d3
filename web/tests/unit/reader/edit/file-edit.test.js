import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { FileEdit } from "../../../../src/features/reader/edit/file-edit";
import { unfinishedHere } from "../../../../src/platform/unfinished";
import { utf8 } from "../../../../src/protocol/bytes";
import { stubStorage } from "../../storage.js";

let storage;
beforeEach(() => void (storage = stubStorage()));
afterEach(() => vi.unstubAllGlobals());

/** A file that is saved as spec/write.md says. `answer` is what a save waits for once it is done. */
function fileWith(text, charset = "utf-8") {
  const file = {
    text,
    read: async () => ({ bytes: utf8(file.text), charset }),
    whyReadOnly: async () => undefined,
    async write(before, after) {
      const [old, next] = [before, after].map((bytes) => Buffer.from(bytes).toString());
      if (![old, next].includes(file.text)) return "conflict";
      file.text = next;
      await file.answer;
      return "written";
    },
  };
  return file;
}

async function opened(file) {
  const edit = new FileEdit(file, "edit");
  await edit.refresh();
  return edit;
}

test("what is typed during a save stays unsaved, and is stored against the saved text", async () => {
  const file = fileWith("a");
  const edit = await opened(file);
  edit.type("ab");
  const saving = edit.save();
  edit.type("a");
  expect(await saving).toBe("saved");
  const reloaded = await opened(file);
  expect([file.text, reloaded.text.value, reloaded.isUnsaved.value]).toEqual(["ab", "a", true]);
  expect(reloaded.theirs.value).toBeUndefined();
});

test.each([true, false])(
  "a save whose answer was lost is no conflict (read first: %s)",
  async (reads) => {
    const file = Object.assign(fileWith("a"), { answer: new Promise(() => {}) });
    const edit = await opened(file);
    edit.type("ab");
    void edit.save();
    edit.type("abc");
    edit.keeper.sync();
    file.answer = undefined;
    const reloaded = reads ? await opened(file) : new FileEdit(file, "edit");
    expect(await reloaded.save()).toBe("saved");
    expect([file.text, storage.items.size]).toEqual(["abc", 0]);
  },
);

test("overwriting is checked against the version that was shown", async () => {
  const file = fileWith("a\n");
  const edit = await opened(file);
  edit.type("mine\n");
  file.text = "theirs\n";
  expect(await edit.save()).toBe("conflict");
  expect(await edit.save()).toBe("conflict");
  file.text = "again\n";
  expect(await edit.save(edit.theirs.value)).toBe("conflict");
  expect([file.text, edit.theirs.value.content.text]).toEqual(["again\n", "again\n"]);
  expect(await edit.save(edit.theirs.value)).toBe("saved");
  expect(file.text).toBe("mine\n");
});

test("a second tab follows the edit, and its save", async () => {
  const file = fileWith("a");
  const [one, other] = [await opened(file), await opened(file)];
  one.type("ab");
  one.keeper.sync();
  storage.tellTabs("edit");
  expect(other.text.value).toBe("ab");
  await other.save();
  storage.tellTabs("edit");
  await expect.poll(() => one.base.value.content.text).toBe("ab");
  expect([one.text.value, one.isUnsaved.value]).toEqual(["ab", false]);
});

test("an edit that can't be stored holds off updates until it is saved", async () => {
  const edit = await opened(fileWith("a"));
  const before = unfinishedHere.value;
  storage.isFull = true;
  edit.type("ab");
  edit.keeper.sync();
  expect([edit.keeper.failed.value, unfinishedHere.value]).toEqual([true, before + 1]);
  await edit.save();
  await expect.poll(() => unfinishedHere.value).toBe(before);
  expect(edit.keeper.failed.value).toBe(false);
});

test.each([
  ["a\nж", "Line 2 has “ж” (U+0436), which ISO-8859-15 lacks."],
  ["a".repeat(512 * 1024 + 1), "The file would have more than 512 KiB."],
])("what can't be saved is refused, and kept (%#)", async (text, problem) => {
  const file = fileWith("a", "iso-8859-15");
  const edit = await opened(file);
  edit.type(text);
  expect([await edit.save(), edit.problem.value, file.text]).toEqual(["failed", problem, "a"]);
  expect((await opened(file)).text.value).toBe(text);
});

test("a file with invalid bytes is read-only, and says where they are", async () => {
  const bytes = Uint8Array.of(...utf8("é\r\n"), 0xff);
  const edit = await opened({ ...fileWith(""), read: async () => ({ bytes, charset: "utf-8" }) });
  expect(edit.whyReadOnly.value).toMatch(/^Line 2 has bytes that aren’t UTF-8/);
  expect(await edit.save()).toBe("failed");
});

test("no change is lost, however two tabs, an agent, reloads and slow saves take turns", async () => {
  const settle = () => new Promise(setImmediate);
  const check = async (steps) => {
    storage = stubStorage();
    // Each change marks a line of its own, so any two can be combined.
    const original = steps.map((_, at) => `<${at}>\n-${at}-\n`).join("");
    const file = fileWith(original);
    let expected = original;
    const mark = (text, at) => text.replace(`<${at}>`, `<${at} changed>`);
    const tabs = [await opened(file), await opened(file)];
    const answers = [];
    const actions = {
      type(tab, at) {
        tabs[tab].type(mark(tabs[tab].text.value, at));
        expected = mark(expected, at);
      },
      agent: (_, at) => ([file.text, expected] = [mark(file.text, at), mark(expected, at)]),
      save(tab) {
        file.answer = new Promise((answer) => answers.push(answer));
        void tabs[tab].save();
      },
      answer: () => answers.shift()?.(),
      cancel: (tab) => tabs[tab].cancelSave(),
      refresh: (tab) => tabs[tab].refresh(),
      combine: (tab) => tabs[tab].theirs.value && tabs[tab].resolve(combinedIn(tabs[tab])),
      notify: () => storage.tellTabs("edit"),
      async reload(tab) {
        tabs[tab].cancelSave();
        tabs[tab].dispose();
        tabs[tab] = await opened(file);
      },
    };
    for (const [at, [action, tab]] of steps.entries()) {
      // A tab syncs when it gets the focus, and when it loses it.
      tabs[tab].keeper.sync();
      await settle();
      await actions[action](tab, at);
      tabs[tab].keeper.sync();
      await settle();
    }
    file.answer = undefined;
    for (const answer of answers) answer();
    await settle();
    const last = await opened(file);
    if (last.theirs.value) last.resolve(combinedIn(last));
    expect([await last.save(), file.text]).toEqual(["saved", expected]);
  };
  const combinedIn = (edit) => edit.combined.value ?? expect.unreachable("can't be combined");
  const names = "type type agent save answer cancel refresh combine notify reload".split(" ");
  const step = fc.tuple(fc.constantFrom(...names), fc.nat(1));
  const turns = fc.array(step, { maxLength: 16, size: "max" });
  await fc.assert(fc.asyncProperty(turns, check), { seed: 16, numRuns: 300 });
});
