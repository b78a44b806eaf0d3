import { expect, test } from "vitest";
import { DESKTOP, LANDSCAPE, SMALL_PHONE, recordKeys, until, useWorld } from "./harness/index.js";

const world = useWorld();
const focused = ({ page }) => page.evaluate(() => document.activeElement.ariaLabel);
const RAW = "Type in the terminal";

test("the key bar sends its keys, and never takes the focus", async () => {
  const phone = await world.paired(SMALL_PHONE);
  const received = await recordKeys(world.machine, phone);
  await phone.tapText("ready");
  for (const key of ["Esc", "Tab", "Shift+Tab", "Up", "New line", "|", "Ctrl+C"]) {
    await phone.press(key);
  }
  await received("\x1b\t\x1b[Z\x1b[A\x1b\r|\x03");

  await phone.press("Ctrl");
  await phone.page.keyboard.type("aa");
  await phone.press("Alt");
  await phone.page.keyboard.type("b");
  await phone.press("Ctrl");
  await phone.press("Left");
  await received("\x01a\x1bb\x1b[1;5D");
  expect(await focused(phone)).toBe(RAW);
});

test("arrows follow cursor mode and repeat while held, and Paste is bracketed", async () => {
  const phone = await world.paired(LANDSCAPE);
  const received = await recordKeys(world.machine, phone, "\\e[?1h\\e[?2004h");
  await phone.page.evaluate(() => navigator.clipboard.writeText("one\ntwo"));
  await phone.press("Paste");
  await received("\x1b[200~one\rtwo\x1b[201~");

  const down = phone.page.getByRole("button", { name: "Down", exact: true });
  await down.scrollIntoViewIfNeeded();
  const { x, y } = await down.boundingBox();
  await phone.fingers("touchStart", [{ x: x + 20, y: y + 20 }]);
  await received(expect.stringMatching(/^(\x1bOB){4,}$/));
});

test("raw typing sends each committed edit once, literally", async () => {
  const phone = await world.paired();
  const { keyboard } = phone.page;
  const received = await recordKeys(world.machine, phone);
  const compose = (text, replacing) =>
    phone.devtools("Input.imeSetComposition", {
      text,
      selectionStart: text.length,
      selectionEnd: text.length,
      ...replacing,
    });
  await phone.tapText("ready");

  for (const stage of ["n", "に", "にほ", "日本"]) await compose(stage);
  await phone.sees("日本");
  await keyboard.insertText("日本");
  await received("n\x7f日本");

  // As Gboard does: it commits a word, takes it up again, and corrects it.
  await keyboard.press("Enter");
  await compose("teh");
  await keyboard.insertText("teh");
  await compose("teh", { replacementStart: 2, replacementEnd: 5 });
  await keyboard.insertText("the");
  await received("\rteh\x7f\x7fhe");

  await keyboard.insertText(" “it’s” —x");
  await received(` "it's" --x`);

  await compose("Car");
  await phone.press("Tab");
  await received("Car\t");

  for (const key of [
    "Backspace",
    "Backspace",
    "Backspace",
    "ArrowUp",
    "Control+d",
    "Escape",
    "Z",
  ]) {
    await keyboard.press(key);
  }
  await received("\x7f\x7f\x7f\x1b[A\x04\x1bZ");
});

test("letters that an Android keyboard composes arrive at once, and CJK text when it is committed", async () => {
  const phone = await world.paired();
  const received = await recordKeys(world.machine, phone);
  const compose = (text) =>
    phone.devtools("Input.imeSetComposition", {
      text,
      selectionStart: text.length,
      selectionEnd: text.length,
    });
  await phone.tapText("ready");
  await compose("q");
  await received("q");
  for (const stage of ["qy", "q", "qu"]) await compose(stage);
  await received("y\x7fu");
  await phone.page.keyboard.insertText("qu ");
  await received(" ");

  for (const stage of ["ㅎ", "하", "한"]) await compose(stage);
  await phone.sees("한");
  await phone.page.keyboard.insertText("한");
  await received("한");
});

test("Ctrl+C gets past a paste that the program isn't reading, and a cut paste is reported", async () => {
  const { machine } = world;
  const phone = await world.paired();
  const note = phone.page.locator(".compose-note");
  const script = "stty -icanon -echo; trap 'echo stopped' INT; echo ready; sleep 999; cat > rest";
  await phone.open(machine, await machine.run(script), "ready");
  await phone.page.evaluate(() => navigator.clipboard.writeText("pasted\n".repeat(300_000)));
  await phone.press("Paste");
  await phone.press("Ctrl+C");
  await phone.shows("stopped");
  await note.getByText("The rest of your paste was dropped.").waitFor();
  await phone.press("|");
  await expect.poll(() => machine.read("rest")).toBe("|");

  const id = await machine.run("stty -icanon -echo; echo asleep; sleep 999", "sleeper");
  await phone.open(machine, id, "asleep");
  await phone.press("Paste");
  await until(() => phone.page.evaluate(async () => (await navigator.locks.query()).held.length));
  await phone.page.reload();
  await note.getByText("reloaded during your paste").waitFor();

  await phone.shows("asleep");
  await phone.press("Paste");
  await phone.press(/Paste is waiting.*Drop the rest/);
  await note.getByText("The rest of your paste was dropped.").waitFor();
  await phone.page.getByText("Paste is waiting").waitFor({ state: "detached" });
});

test("after Ctrl+C at the desk, the rest of a paste is dropped and reported", async () => {
  const { machine } = world;
  const phone = await world.paired();
  const id = await machine.run("stty -icanon; trap : INT; echo ready; sleep 999; cat > rest");
  await phone.open(machine, id, "ready");
  await phone.page.evaluate(() => navigator.clipboard.writeText("pasted\n".repeat(300_000)));
  await phone.press("Paste");
  await phone.shows("pasted");
  const desk = machine.wire();
  desk.send({ type: "attach", id });
  desk.send({ frame: 1, ref: 1, data: btoa("\x03") });
  await phone.sees("The rest of your paste was dropped.");
  desk.close();
  await phone.press("|");
  await expect.poll(() => machine.read("rest")).toBe("|");
});

test("the message box sends several lines as a paste and then Enter, and remembers them", async () => {
  const phone = await world.paired();
  const received = await recordKeys(world.machine, phone, "\\e[?2004h", { echo: true });
  const box = phone.page.getByRole("textbox", { name: "Message" });
  await box.tap();
  await phone.page.keyboard.type("fix it\nthen run ");
  await phone.page.keyboard.insertText("—all");
  await phone.press("Send");
  await received("\x1b[200~fix it\rthen run --all\x1b[201~\r");
  expect(await focused(phone)).toBe("Message");

  await phone.press("Enter");
  await received("\r");
  await phone.press("Sent messages");
  await phone.press("fix it then run --all");
  await expect.poll(() => box.inputValue()).toBe("fix it\nthen run --all");
});

test("a line is fixed in vim with the soft keyboard and the key bar", async () => {
  const { machine } = world;
  machine.write("note.txt", "first\nsecnd\n");
  const phone = await world.paired();
  await phone.open(machine, await machine.run("vim -u NONE -N -n note.txt"), "secnd");
  await phone.page.getByRole("textbox", { name: "Message" }).fill("unsent");
  await phone.press("Keyboard");
  for (const key of ["Down", "Right", "Right", "Right"]) await phone.press(key);
  await phone.page.keyboard.insertText("io");
  await phone.press("Esc");
  await phone.page.keyboard.type(":wq\n");
  await phone.sees("Finished");
  expect(machine.read("note.txt")).toBe("first\nsecond\n");
  await phone.press("Copy draft");
  await expect.poll(() => phone.clipboard()).toBe("unsent");
});

test("a desktop types at once, and a paste larger than the credit arrives whole", async () => {
  const desktop = await world.paired(DESKTOP);
  const { keyboard } = desktop.page;
  const received = await recordKeys(world.machine, desktop);
  for (const key of ["a", "Shift+Tab", "Alt+b", "Control+c", "F5"]) await keyboard.press(key);
  await received("a\x1b[Z\x1bb\x03\x1b[15~");

  const long = "0123456789".repeat(20_000);
  await desktop.page.evaluate((text) => navigator.clipboard.writeText(text), long);
  await keyboard.press("Control+Shift+V");
  await received(long);
});

test("the keyboard slides the prompt into view and resizes nothing", async () => {
  const { machine } = world;
  const phone = await world.paired();
  const id = await phone.newShell();
  await phone.send("trap 'echo resized >> sizes' WINCH; seq 100; echo the-$((1 + 1))nd");
  await phone.shows("the-2nd");
  const rows = (await phone.rows()).length;

  await phone.setKeyboard(500);
  const keys = () => phone.page.getByRole("toolbar", { name: "Keys" }).boundingBox();
  await until(async () => (await phone.pointAt("the-2nd")).y < (await keys()).y - 17);
  expect((await keys()).y).toBeLessThan(500 - 88);

  await phone.send("echo one\necho two\necho three-$((1 + 2))");
  await phone.shows("three-3");
  expect((await machine.json("ls")).find((session) => session.id === id).rows).toBe(rows);
  expect(machine.read("sizes")).toBe("");
});
