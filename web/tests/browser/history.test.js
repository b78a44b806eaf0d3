/** Scrolling back, Find and Select all, over a history of which the app holds only a part. */

import { expect, test } from "vitest";
import { DESKTOP, LANDSCAPE, PHONE, until, useWorld } from "./harness/index.js";
import { forgetCapability } from "./reader/reading.js";

const world = useWorld({ gated: true });

const when = (file) => `until [ -e ${file} ]; do sleep 0.05; done; rm ${file}`;
const pageUp = ({ page }) => page.keyboard.press("Shift+PageUp");
const drag = (device) => device.stroke([150, 400, 650].map((y) => ({ x: 200, y })));
async function wheel({ page }) {
  await page.mouse.move(800, 400);
  await page.mouse.wheel(0, -2000);
}
const sizeOf = async (id) => (await world.machine.json("ls")).find((each) => each.id === id);

/** Waits until a page of history has taken the live screen's place. */
const pageIsShown = ({ page }) =>
  page.locator(".xterm.live.waiting").waitFor({ state: "attached" });

async function find(phone, query) {
  await phone.press("Session menu");
  await phone.press("Find in history");
  await phone.page.getByRole("textbox", { name: "Find in history" }).fill(query);
}

async function longPress(phone, text) {
  await phone.fingers("touchStart", [await phone.pointAt(text)]);
  await phone.sees("Select all");
  await phone.fingers("touchEnd", []);
}

/** Waits until the current match is marked over `text`, within the terminal's part of the page. */
const marks = (phone, text) =>
  until(async () => {
    const [mark, stage] = await phone.page.evaluate(() =>
      [".matches .current", ".stage"].map((selector) =>
        document.querySelector(selector)?.getBoundingClientRect().toJSON(),
      ),
    );
    const { x, y } = await phone.pointAt(text);
    const has = (box) => box && box.left < x && x < box.right && box.top < y && y < box.bottom;
    return has(mark) && has(stage);
  }, `a mark on "${text}"`);

// The last column is the history that the first snapshot brings. After a flood there is none, and
// the terminal has nothing to scroll.
test.each([
  ["Shift+PageUp", DESKTOP, pageUp, 10],
  ["the wheel", DESKTOP, wheel, 0],
  ["a drag", PHONE, drag, 0],
])("%s reaches the history that the snapshot left out", async (_, options, scrollUp, history) => {
  const spin = "while printf '\\rspinning'; do sleep 0.05; done";
  const id = await world.machine.run(`echo oldest; seq 80; ${spin}`);
  const device = await world.paired(options);
  await device.page.evaluate((history) => {
    const { stringify } = JSON;
    JSON.stringify = (value, ...args) =>
      stringify(value?.type === "attach" && value.history ? { ...value, history } : value, ...args);
  }, history);
  await device.open(world.machine, id, "spinning");

  await expect.poll(() => scrollUp(device).then(() => device.rows())).toContain("oldest");
});

test("Find and Select all cover the whole history while output runs", async () => {
  const { machine } = world;
  const tick = "while echo tick; do [ -e more ] && rm more && echo needle-3; sleep 0.1; done";
  const id = await machine.run(`seq 100; echo Needle-1 word; seq 5000; echo needle-2; ${tick}`);
  const phone = await world.paired();
  await phone.open(machine, id, "tick");
  await find(phone, "needle");
  await phone.sees("2 of 2");
  await marks(phone, "needle");
  await phone.page.evaluate(() => {
    Object.defineProperty(visualViewport, "height", { value: 400 });
    visualViewport.dispatchEvent(new Event("resize"));
  });
  await phone.page.locator(".keyboard-up").waitFor();
  await phone.press("Older match");
  await marks(phone, "Needle");

  await longPress(phone, "word");
  machine.write("more", "");
  await phone.sees("1 of 3");
  await phone.press("Copy");
  await expect.poll(() => phone.clipboard()).toBe("word");

  await longPress(phone, "word");
  await phone.press("Select all");
  await phone.press("Copy");
  await expect.poll(() => phone.clipboard()).toContain("needle-3");
  await phone.sees("Copied");
  const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join("");
  expect((await phone.clipboard()).replaceAll("tick\n", "").trimEnd()).toBe(
    `${numbers(100)}Needle-1 word\n${numbers(5000)}needle-2\nneedle-3`,
  );
});

test("closing Find goes back to the live screen if that has the match", async () => {
  const id = await world.machine.run("seq 100; printf '\\e[?1049h\\e[Hneedle\\e[35Hend'; exec cat");
  const phone = await world.paired();
  await phone.open(world.machine, id, "end");
  await find(phone, "needle");
  await pageIsShown(phone);
  await phone.press("Stop finding");
  await phone.page.locator(".xterm.live:not(.waiting)").waitFor();
});

test("the place holds through rotation, text size, another viewer, a flood and a reconnect", async () => {
  const { machine, relay } = world;
  machine.write("notes.txt", "Some notes");
  const lines = `for n in {1..900}; do printf '<%s> notes.txt %090d\\n' $n 0; done`;
  const flood = `${when("go")}; yes $'\\rflood' | tr -d '\\n' | head -c 1000000; seq 3000`;
  const id = await machine.run(`${lines}; ${flood}; echo calm; exec cat`);
  const phone = await world.paired();
  const { page } = phone;
  await phone.open(machine, id, "<900>");
  await drag(phone);
  await pageIsShown(phone);
  const firstNumber = async () => Number(/<(\d+)>/.exec((await phone.rows()).join())?.[1]);
  const place = await firstNumber();
  /** A line that begins above the view at one width can begin in its top row at another. */
  const holdsAtWidth = async () => {
    const { cols } = await sizeOf(id);
    await until(async () => (await phone.rows()).some((row) => row.length === cols));
    expect([place - 1, place]).toContain(await firstNumber());
  };
  const resized = async (change) => {
    const { cols } = await sizeOf(id);
    await change();
    await until(async () => (await sizeOf(id)).cols !== cols);
  };

  await resized(() => page.setViewportSize(LANDSCAPE.viewport));
  await holdsAtWidth();
  await resized(() => page.setViewportSize(PHONE.viewport));
  await holdsAtWidth();
  expect(await firstNumber()).toBe(place);
  await phone.press("Session menu");
  await resized(() => phone.press("Larger text"));
  await page.keyboard.press("Escape");
  await holdsAtWidth();

  const rows = await phone.rows();
  const live = page.locator(".xterm.live .xterm-rows");
  const desk = machine.wire();
  await desk.ask({ type: "attach", id, cols: 160, rows: 50 });
  await phone.sees("Another viewer set 160×50");
  desk.close();
  machine.write("go", "");
  await until(async () => (await live.textContent()).includes("calm"));
  relay.gate.shut();
  await phone.sees("Relay unreachable");
  relay.gate.open();
  await page.getByText("Relay unreachable").first().waitFor({ state: "detached" });
  expect(await phone.rows()).toEqual(rows);

  await page.locator(".xterm:not(.live) .path-underlines > span").first().waitFor();
  await phone.tapText("notes.txt");
  await phone.sees("Some notes");
  await page.goBack();
  await phone.press("Esc");
  await phone.shows("calm");
});

test("on a desktop, scrolled-back text can be copied, and the next key still reaches the program", async () => {
  const id = await world.machine.run("seq 1000 1400; exec cat");
  const desktop = await world.paired(DESKTOP);
  const { keyboard, mouse } = desktop.page;
  await desktop.open(world.machine, id, "1400");
  await pageUp(desktop);
  await pageIsShown(desktop);
  const word = (await desktop.rows())[5];
  const { x, y } = await desktop.pointAt(word);
  await mouse.dblclick(x, y);
  await desktop.page.evaluate(() => document.execCommand("copy"));
  await expect.poll(() => desktop.clipboard()).toBe(word);
  await keyboard.type("typed");
  await desktop.shows("1400\ntyped");

  await pageUp(desktop);
  await pageIsShown(desktop);
  await keyboard.press("Shift+PageDown");
  await desktop.page.locator(".xterm.live:not(.waiting)").waitFor();
});

test("with an older daemon the history is fetched whole, and a part is never taken for all", async () => {
  const { machine, relay } = world;
  const spin = "while printf '\\rspinning'; do sleep 0.05; done";
  const id = await machine.run(`echo the Needle; seq 3000; echo word; ${spin}`);
  const phone = await world.paired();
  await forgetCapability("terminal")(phone);
  await phone.page.reload();
  // Without a service worker, the bar's code can be fetched only while the relay is there. Opening
  // it also fetches the history, so that is done in another session.
  await phone.open(machine, await machine.run("echo other; exec cat"), "other");
  await find(phone, "");
  await phone.open(machine, id, "spinning");
  relay.gate.shut();
  await phone.sees("Relay unreachable");
  await longPress(phone, "word");
  await phone.press("Select all");
  await phone.press("Copy");
  await phone.sees("Only part of the history was copied");
  await find(phone, "needle");
  await phone.sees("None in the loaded part");

  relay.gate.open();
  await phone.sees(/^1 of 1$/);
  await marks(phone, "Needle");
});
