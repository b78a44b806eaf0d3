/** A session's page at each size of screen: what must be in view is, and nothing covers it. */

import { expect, test } from "vitest";
import { DESKTOP, LANDSCAPE, PHONE, ROWS, SMALL_PHONE, useWorld } from "./harness/index.js";

const world = useWorld();

/** Each screen, with the height that a keyboard leaves of it. */
const PHONES = [
  [SMALL_PHONE.viewport, 360],
  [PHONE.viewport, 500],
  [LANDSCAPE.viewport, 180],
];
const ESSENTIAL_KEYS = ["Ctrl+C", "Esc", "Tab", "Up", "Down", "Left", "Right", "More keys"];
const COMPOSING = ["Keyboard", "Attach a file", "Message", "Sent messages", "Enter"];
const HEADER = ["All sessions", "Files", "Session menu"];

/** Runs in the page. Sorts the rows and the controls by whether they are wholly in view, and on top. */
function survey(rowSelector) {
  const isClear = (element, owner) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    // The middle of each edge, since corners may be round.
    const edges = [
      [x, top + 1],
      [x, bottom - 1],
      [left + 1, y],
      [right - 1, y],
    ];
    return edges.every(
      ([x, y]) => y < visualViewport.height && owner.contains(document.elementFromPoint(x, y)),
    );
  };
  const page = document.querySelector(".session");
  const stage = page.querySelector(".stage");
  const rows = [...document.querySelectorAll(rowSelector)];
  const controls = [...page.querySelectorAll("a, button, textarea")].filter(
    (control) => control.checkVisibility() && !stage.contains(control),
  );
  const [clear, hidden] = [true, false].map((wanted) =>
    controls.filter((control) => isClear(control, control) === wanted),
  );
  const name = (control) => control.ariaLabel ?? control.textContent;
  const last = rows.at(-1).getBoundingClientRect();
  return {
    bottom: page.getBoundingClientRect().bottom,
    rows: rows.length,
    hiddenRows: rows.flatMap((row, index) => (isClear(row, stage) ? [] : index)),
    unusedRows: Math.floor((stage.getBoundingClientRect().bottom - last.bottom - 8) / last.height),
    controls: clear.map(name),
    // The rest of the key bar is reached by scrolling it.
    hiddenControls: hidden.filter((control) => !control.closest(".key-row")).map(name),
  };
}

const surveyOf = ({ page }) => page.evaluate(survey, ROWS);

/** Waits until the grid fills the page, with all its rows and `controls` in view. */
async function expectWhole(device, controls, message) {
  await expect
    .poll(() => surveyOf(device), { message })
    .toMatchObject({
      bottom: device.page.viewportSize().height,
      hiddenRows: [],
      unusedRows: expect.toSatisfy((unused) => unused <= 0),
      controls: expect.arrayContaining(controls),
      hiddenControls: [],
    });
}

/** Waits until a grid that is too tall has slid up, so that only its first rows are out of view. */
async function expectLastRows(device, controls, message) {
  await expect
    .poll(() => surveyOf(device), { message })
    .toSatisfy(({ rows, hiddenRows }) => hiddenRows.includes(0) && !hiddenRows.includes(rows - 1));
  const { rows, hiddenRows, ...seen } = await surveyOf(device);
  expect(hiddenRows, message).toEqual([...hiddenRows.keys()]);
  expect(rows - hiddenRows.length, message).toBeGreaterThanOrEqual(7);
  expect(seen, message).toMatchObject({
    controls: expect.arrayContaining(controls),
    hiddenControls: [],
  });
}

/** vim draws on every row, and its cursor is put on the last. */
async function openVim(device) {
  const { machine } = world;
  machine.write("lines.txt", Array.from({ length: 200 }, (_, n) => `line ${n}\n`).join(""));
  const id = await machine.run("exec vim -u NONE -N -n -c 'set ruler' + lines.txt");
  await device.open(machine, id, "line 199");
  return id;
}

test("on a phone every row and control is in view, with and without the keyboard", async () => {
  const phone = await world.paired();
  await openVim(phone);
  await phone.press("Keyboard");
  for (const [viewport, aboveKeyboard] of PHONES) {
    const size = `${viewport.width}×${viewport.height}`;
    await phone.page.setViewportSize(viewport);
    await expectWhole(phone, [...HEADER, ...ESSENTIAL_KEYS, ...COMPOSING], size);
    const { rows } = await surveyOf(phone);

    await phone.press("More keys");
    await expect
      .poll(() => surveyOf(phone), { message: `${size}, more keys` })
      .toMatchObject({
        controls: expect.arrayContaining(["1", "0", "F1", "F12", "Edit the key bar"]),
        hiddenControls: [],
        hiddenRows: expect.not.arrayContaining([rows - 1]),
      });
    await phone.press("More keys");

    await phone.setKeyboard(aboveKeyboard);
    await expectLastRows(phone, [...ESSENTIAL_KEYS, ...COMPOSING], `${size}, keyboard`);
    await phone.stroke([100, 400, 800].map((y) => ({ x: 200, y })));
    await expect.poll(async () => (await surveyOf(phone)).hiddenRows).not.toContain(0);
    expect((await surveyOf(phone)).rows).toBe(rows);
    await phone.setKeyboard(undefined);
    // The end of the drag moved vim's cursor, and the view keeps to the cursor.
    await phone.page.keyboard.type("G");
  }

  // Too narrow for the keys to go beside the message box.
  await phone.page.setViewportSize({ width: 568, height: 320 });
  await expectWhole(phone, [...HEADER, ...ESSENTIAL_KEYS, ...COMPOSING], "568×320");
});

test("so they are on a desktop, and the offer to fit covers no row", async () => {
  const desktop = await world.paired(DESKTOP);
  const id = await openVim(desktop);
  const controls = ["Files", "Session menu", "Attach a file", "Message", "Enter"];
  await expectWhole(desktop, controls);
  await desktop.setKeyboard(560);
  await expectLastRows(desktop, controls);
  await desktop.setKeyboard(undefined);

  // A taller grid than fits, so that its newest rows are at the very bottom.
  const desk = world.machine.wire();
  await desk.ask({ type: "attach", id, cols: 80, rows: 90 });
  await desktop.sees("Another viewer set 80×90");
  await expectLastRows(desktop, [...controls, "Fit here"]);
  await desktop.press("Fit here");
  await expectWhole(desktop, controls);
  desk.close();
});
