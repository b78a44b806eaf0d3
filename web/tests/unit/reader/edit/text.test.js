import { history, redo, undo } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import fc from "fast-check";
import { expect, test } from "vitest";
import { combine } from "../../../../src/features/reader/edit/combine";
import { decode, encode } from "../../../../src/features/reader/edit/encoding";
import { breakLine, indentUnitOf } from "../../../../src/features/reader/edit/indentation";
import { documentOf, replacement, textOf } from "../../../../src/features/reader/edit/line-ends";
import { applied, differenceOf } from "../../../../src/features/reader/edit/stored-edit";
import { fromHex, toHex } from "../../../../src/protocol/bytes";

const SEEDED = { seed: 16, numRuns: 300 };
const textFrom = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 30 });
const files = textFrom("a", " ", "é", "\n", "\r\n", "\r");
const edits = fc.record({ at: fc.nat(), remove: fc.nat(4), insert: textFrom("x", "\n") });

function open(text) {
  const { doc, extensions } = documentOf(text);
  const editor = {
    state: EditorState.create({ doc, extensions: [extensions, history()] }),
    dispatch: (transaction) => void (editor.state = transaction.state),
    apply: (spec) => editor.dispatch(editor.state.update(spec)),
    change({ at, remove = 0, insert = "" }) {
      const { length } = editor.state.doc;
      const from = at % (length + 1);
      const changes = { from, to: Math.min(length, from + remove), insert };
      editor.apply({ changes, userEvent: "input.type" });
      return changes;
    },
    text: () => textOf(editor.state),
  };
  return editor;
}

test("an edit changes nothing before or after its own characters", () => {
  const check = (text, edit) => {
    const editor = open(text);
    expect(editor.text()).toBe(text);
    const { from, to, insert } = editor.change(edit);
    const characters = text.match(/\r\n|[^]/g) ?? [];
    const [before, after] = [characters.slice(0, from).join(""), characters.slice(to).join("")];
    const edited = editor.text();
    const middle = edited.slice(before.length, edited.length - after.length);
    expect(before + middle + after).toBe(edited);
    expect(middle.replace(/\r\n?/g, "\n")).toBe(insert);
  };
  fc.assert(fc.property(files, edits, check), SEEDED);
});

test("undo restores the text with its line endings, and redo the edited one", () => {
  const check = (text, steps) => {
    const editor = open(text);
    for (const step of steps) {
      if (typeof step !== "string") editor.change(step);
      else {
        editor.apply(replacement(editor.state, step));
        expect(editor.text()).toBe(step);
      }
    }
    const edited = editor.text();
    while (undo(editor));
    expect(editor.text()).toBe(text);
    while (redo(editor));
    expect(editor.text()).toBe(edited);
  };
  fc.assert(fc.property(files, fc.array(fc.oneof(edits, edits, files)), check), SEEDED);
});

test.each([
  ["a\r\nb\nc", 1, "a\r\n\r\nb\nc"],
  ["a\r\nb\nc", 3, "a\r\nb\n\nc"],
  ["a\nb\r\nc", 5, "a\nb\r\nc\r\n"],
  ["a\rb", 3, "a\rb\r"],
  ["a", 1, "a\n"],
  ["\t a  b\r\n", 4, "\t a \r\n\t  b\r\n"],
])("Enter in %j at %i gives %j", (text, anchor, expected) => {
  const editor = open(text);
  editor.apply({ selection: { anchor } });
  breakLine(editor);
  expect(editor.text()).toBe(expected);
});

test("pasting a text over itself keeps mixed endings", () => {
  const editor = open("a\r\nb\nc\r\n");
  editor.change({ at: 0, remove: 99, insert: "a\nB\nc\n" });
  expect(editor.text()).toBe("a\r\nB\nc\r\n");
});

test.each([
  ["utf-8", "efbbbfc3a90d0a", "é\r\n", "😀", "f09f9880"],
  ["utf-16le", "fffee900", "é", "😀", "3dd800de"],
  ["utf-16be", "feff00e9", "é", "a", "0061"],
  ["iso-8859-15", "e9", "é", "€", "a4"],
  ["koi8-r", "c4c1", "да", "ж", "d6"],
  ["shift_jis", "93fa967b", "日本", "語", "8cea"],
  ["gbk", "d6d0", "中", "文", "cec4"],
])("%s is read and written", (charset, hex, text, added, addedHex) => {
  const { content, isExact } = decode(fromHex(hex), charset);
  expect([content.text, isExact]).toEqual([text, true]);
  expect(toHex(encode({ ...content, text: text + added }))).toBe(hex + addedHex);
});

test("any bytes are either written back the same, or known not to be", () => {
  const charsets = fc.constantFrom("utf-8", "utf-16le", "utf-16be", "windows-1253", "shift_jis");
  const check = (bytes, charset) => {
    const { content, isExact } = decode(bytes, charset);
    if (isExact) expect(encode(content)).toEqual(bytes);
    else if (charset.startsWith("utf-")) expect(content.text).toContain("\ufffd");
  };
  fc.assert(fc.property(fc.uint8Array({ maxLength: 6 }), charsets, check), SEEDED);
  expect(decode(fromHex("61e9"), "utf-8").isExact).toBe(false);
  // The second of two codes for one character
  expect(decode(fromHex("8790"), "shift_jis").isExact).toBe(false);
  expect(() => encode({ charset: "utf-8", bom: false, text: "\ud83d" })).toThrow();
});

test("a stored difference gives the text back", () => {
  const check = (base, text) => applied(base, differenceOf(base, text)) === text;
  fc.assert(fc.property(files, files, check), SEEDED);
});

test("edits of different lines are combined, and two of one line are not", () => {
  const check = (owners, ending) => {
    const version = (...by) =>
      owners.map((owner, line) => `${line}${by.includes(owner) ? owner : ""}${ending}`).join("");
    const [base, mine, theirs] = [version(), version("m"), version("t")];
    expect(combine(base, mine, theirs)).toBe(version("m", "t"));
    expect(combine(base, mine, mine)).toBe(mine);
    if (mine !== base) expect(combine(base, mine, mine.replaceAll("m", "t"))).toBeUndefined();
  };
  const owners = fc.array(fc.constantFrom("m", "t", "-"));
  fc.assert(fc.property(owners, fc.constantFrom("\n", "\r\n", "\r"), check), SEEDED);
  expect(combine("a\n", "a\nb\n", "a\nc\n")).toBeUndefined();
  expect(combine("a\nb\nc", "b\nc", "a\nb\nc\nd")).toBe("b\nc\nd");
});

test.each([
  ["a\n  b\n    c\n  d\n", "a.js", "  "],
  ["/*\n * a\n */\nb\n\tc\n", "a.c", "\t"],
  ["a\r\n    b\r\n", "a.py", "    "],
  ["a = \\\n  b\n", "/Makefile", "\t"],
])("the indentation of %j is found", (text, path, unit) => {
  expect(indentUnitOf(text, path)).toBe(unit);
});
