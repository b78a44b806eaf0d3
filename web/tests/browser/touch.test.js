import { expect, test } from "vitest";
import { ROWS, recordKeys, until, useWorld } from "./harness/index.js";

const world = useWorld();
const vertical = (from, to) => [0, 0.5, 1].map((t) => ({ x: 200, y: from + t * (to - from) }));
const topRow = async (phone) => Number((await phone.rows())[0]);

test("a drag scrolls history, new output leaves it in place, and a button jumps back", async () => {
  const { machine } = world;
  const script =
    "seq 1150; until [ -e go ]; do sleep 0.05; done; seq 1151 1170; printf '\\e]52;c;aGk=\\a'; cat";
  const id = await machine.run(script);
  const phone = await world.paired();
  await phone.open(machine, id, "1150");
  const end = await topRow(phone);
  await phone.stroke(
    vertical(200, 200 + 20.5 * (await phone.page.locator(ROWS).first().boundingBox()).height),
  );
  await expect.poll(() => topRow(phone)).toBe(end - 20);

  machine.write("go", "");
  await phone.sees("The program offers “hi”");
  // A page of history has taken over once the live screen is hidden.
  await phone.page.locator(".xterm.live.waiting").waitFor({ state: "attached" });
  await expect.poll(() => topRow(phone)).toBe(end - 20);
  expect(await phone.clipboard()).not.toBe("hi");
  await phone.press("Copy");
  await expect.poll(() => phone.clipboard()).toBe("hi");
  await phone.press("Jump to the end");
  await phone.shows("1170");

  await phone.stroke(vertical(200, 300), { stepMs: 20 });
  await expect.poll(() => topRow(phone)).toBeLessThan(end - 10);
});

test("a drag sends wheel reports to a program that tracks the mouse, and else arrows", async () => {
  const phone = await world.paired();
  const tracked = await recordKeys(world.machine, phone, "\\e[?1049h\\e[?1000h\\e[?1006h");
  await phone.stroke(vertical(300, 345));
  await tracked(expect.stringMatching(/^(\x1b\[<64;\d+;\d+M){2}$/));
  await phone.tapText("ready");
  await tracked("\x1b[<0;3;1M\x1b[<0;3;1m");

  const plain = await recordKeys(world.machine, phone, "\\e[?1049h\\e[?1h");
  await phone.stroke(vertical(345, 300));
  await plain("\x1bOB\x1bOB");
});

test("a drag scrolls a pager on the normal screen, and sends nothing to a shell's prompt", async () => {
  const { machine } = world;
  const phone = await world.paired();
  // These are the options that git gives its pager.
  const id = await machine.run("seq 1001 1200 | less -FRX");
  await phone.open(machine, id, /^:$/m);
  const { height } = await phone.page.locator(ROWS).first().boundingBox();
  await phone.stroke(vertical(500, 500 - 10.5 * height));
  await expect.poll(() => topRow(phone)).toBe(1011);
  await phone.shows(/^:$/m);
  await phone.stroke(vertical(300, 300 + 4 * height));
  await expect.poll(() => topRow(phone)).toBe(1008);

  // zsh and fish set the same cursor mode as a pager.
  const received = await recordKeys(machine, phone, `\\e[?1h${"\\r\\n".repeat(90)}`);
  await phone.stroke(vertical(300, 400));
  await phone.press("Jump to the end");
  await phone.press("Tab");
  await received("\t");
});

test("a pinch resizes once, when it ends, and so does turning the phone", async () => {
  const { machine } = world;
  const phone = await world.paired();
  const script =
    "read; trap 'stty size >> pinched' WINCH; echo watching; while sleep 0.05; do :; done";
  await phone.open(machine, await machine.run(`echo ready; ${script}`), "ready");
  await phone.press("Enter");
  await phone.shows("watching");
  const [{ cols }] = await machine.json("ls");
  const columns = () => machine.read("pinched").match(/\d+$/gm)?.map(Number);

  const spread = (by) => [-by, by].map((dy, id) => ({ id, x: 200, y: 400 + dy }));
  await phone.fingers("touchStart", spread(50));
  for (const by of [60, 70, 80, 90, 100]) await phone.fingers("touchMove", spread(by));
  await phone.fingers("touchEnd", []);
  await until(columns);
  await phone.page.setViewportSize({ width: 844, height: 390 });
  await until(() => columns().at(-1) > cols);
  expect(columns()).toEqual([Math.floor(cols / 2), expect.any(Number)]);
});

test("a long press selects across a soft wrap, and a handle extends that", async () => {
  const word = `start${"-x".repeat(40)}-end`;
  const phone = await world.paired();
  await phone.open(
    world.machine,
    await world.machine.run(`echo 'a ${word} b'; echo more Z; cat`),
    "more",
  );
  const select = async () => {
    await phone.fingers("touchStart", [await phone.pointAt("start")]);
    await phone.sees("Select all");
    await phone.fingers("touchEnd", []);
  };
  await select();
  await phone.press("Copy");
  await expect.poll(() => phone.clipboard()).toBe(word);

  await select();
  const handle = await phone.page.locator(".selection-handle").last().boundingBox();
  const [from, to] = [await phone.pointAt("d"), await phone.pointAt("Z")];
  const grip = { x: handle.x + 22, y: handle.y + 22 };
  await phone.stroke([grip, { x: grip.x + to.x - from.x, y: grip.y + to.y - from.y }]);
  await phone.press("Copy");
  await expect.poll(() => phone.clipboard()).toBe(`${word} b\nmore Z`);
});

test("the glyphs that agents draw come from the app's own fonts", async () => {
  const phone = await world.paired();
  await phone.open(
    world.machine,
    await world.machine.run("echo '⎿⏺✻✽⠋⣿╭─╯█❯⏵✓'; echo abcdefghijklm; cat"),
    "⎿",
  );
  await phone.devtools("DOM.enable");
  await phone.devtools("CSS.enable");
  const fonts = async () => {
    const { root } = await phone.devtools("DOM.getDocument");
    const selector = `${ROWS}:first-child span`;
    const { nodeIds } = await phone.devtools("DOM.querySelectorAll", {
      nodeId: root.nodeId,
      selector,
    });
    const used = nodeIds.map((nodeId) => phone.devtools("CSS.getPlatformFontsForNode", { nodeId }));
    return (await Promise.all(used)).flatMap((each) => each.fonts);
  };
  const own = async () =>
    (await fonts()).reduce((sum, font) => sum + (font.isCustomFont ? font.glyphCount : 0), 0);
  await expect.poll(own).toBe(13);

  // Widths that were measured before the symbols arrived would leave the rows out of line.
  const drift = async () => (await phone.pointAt("✓")).x - (await phone.pointAt("m")).x;
  await expect.poll(async () => Math.abs(await drift())).toBeLessThan(1.5);
});
