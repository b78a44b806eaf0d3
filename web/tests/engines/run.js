/**
 * The app's main path in WebKit and in Firefox, over WebDriver: pairing, typing, a message from
 * the box, a reload, reading code and Markdown, and correcting and committing a change. No page on
 * the way may overflow sideways. Then the app comes from a static host, shows previews, and meets a
 * hostile relay.
 *
 *   npm run test:engines -- [webkit] [firefox]
 *
 * Needs xvfb-run, and WebKitWebDriver (Debian: webkit2gtk-driver) or geckodriver with Firefox.
 * A screenshot of each page goes to the directory in TRANSOM_SHOTS, if that is set.
 */

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { startFileServer } from "../browser/harness/file-servers.js";
import { withstandHostileRelay } from "../browser/harness/hostile-scenario.js";
import { DOUBLE_TAP } from "../browser/harness/pace.js";
import { DESKTOP, PHONE, ROWS } from "../browser/harness/phone.js";
import { startMachine, startRelay, until } from "../browser/harness/processes.js";
import { makeRepository } from "../browser/reader/repository.js";
import { showPreviews } from "./previews.js";
import { ENTER, startBrowser } from "./webdriver.js";

const ENGINES = {
  webkit: {
    driver: "WebKitWebDriver",
    viewport: PHONE.viewport,
    // Otherwise GTK may start a session bus, which would outlive the test.
    env: { NO_AT_BRIDGE: "1", DBUS_SESSION_BUS_ADDRESS: "disabled:", GSETTINGS_BACKEND: "memory" },
    // With their usual padding, the browser's own controls keep the window wider than a phone.
    homeFiles: { ".config/gtk-3.0/gtk.css": "* { min-width: 0; padding: 0; margin: 0; }" },
  },
  firefox: {
    driver: "geckodriver",
    viewport: DESKTOP.viewport,
    capabilities: { "moz:firefoxOptions": { args: ["-headless"] } },
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ENGINES);
const relay = await startRelay();
try {
  for (const name of chosen) {
    assert(name in ENGINES, `${name} is not one of ${Object.keys(ENGINES).join(", ")}`);
    const machine = await startMachine(relay);
    let browser;
    try {
      browser = await startBrowser(ENGINES[name]);
      await browser.resize(ENGINES[name].viewport);
      await exercise(browser, machine, name);
      await review(browser, machine, name);
      await showPreviews(browser, actions(browser, name), { relay, machine });
      await meetHostileRelay(browser, name);
      console.log(`${name} ${browser.version}: passed, ${ENGINES[name].viewport.width} px wide`);
    } catch (error) {
      if (browser) await saveScreenshot(browser, `${name}-failed`).catch(() => {});
      throw error;
    } finally {
      await Promise.allSettled([browser?.close(), machine.dispose()]);
    }
  }
} finally {
  await relay.dispose();
}

async function exercise(browser, machine, engine) {
  const { shows, press, click, clickText, fits, send } = actions(browser, engine);
  // Long enough to arrive deflated, in several chunks.
  machine.write("src/main.rs", `// over the transom\n${"let padding = 0;\n".repeat(9000)}`);
  machine.write("src/plan.md", "# $\\pi$\n```mermaid\ngraph LR\nA[Vec<String>] -->|yes| B\n```");

  await browser.visit(await machine.pairingLink());
  await shows("body", "Name of this device");
  await fits("pair");
  await press("Pair");
  await shows("body", "No sessions yet");
  await fits("list");
  await press("New session");
  await shows("button", "Start on");
  await fits("new-session");
  await press("Start on");
  await shows(ROWS, "$");

  await click("//*[contains(@class, 'xterm-screen')]");
  await browser.type(`echo typed-$((6 * 7))${ENTER}`);
  await shows(ROWS, "typed-42");

  await browser.reload();
  await shows(ROWS, "typed-42");
  await send("ls -1 src/*");
  await shows(ROWS, "src/main.rs");
  await fits("terminal");

  await clickText("src/main.rs");
  await shows(".cm-content", "over the transom");
  await fits("file");

  await press("Back");
  await clickText("src/plan.md");
  // The diagram needs a frame and the formula a worker, both under the relay's policy.
  await shows("figure", "Diagram source");
  await shows(".katex", "π");
  await fits("document");
}

/** Goes on in the session that `exercise` has left under its reader. */
async function review(browser, machine, engine) {
  const { shows, press, click, fits, send } = actions(browser, engine);
  const { git, write } = makeRepository(machine, "shop", { "a.js": "\ufefflet a;\r\nend" });
  write({ "a.js": "\ufefflet sum;\r\nend" });
  await press("Back");
  await send("cd shop; echo in-$((6 * 7))");
  await shows(ROWS, "in-42");
  await press("Files");
  await press("Changes");
  await shows(".change-row", "let sum;");
  await click("//*[contains(@class, 'change-row')][contains(., 'sum')]");
  await fits("changes");

  await press("Edit");
  await shows(".cm-content", "let sum;");
  await browser.type(`// Adds.${ENTER}`);
  await fits("editor");
  await press("Save");
  await shows("button", "Saved");
  assert.equal(machine.read("shop/a.js"), "\ufeff// Adds.\r\nlet sum;\r\nend");

  await click("(//button[@aria-label='Back'])[last()]");
  await shows(".change-row", "// Adds.");
  await press("Stage all");
  await click("//textarea[@aria-label='Commit message']");
  await browser.type("Add");
  await fits("commit");
  await press("Commit 1 file");
  await shows("body", "Everything is committed.");
  assert.equal(git("log", "--format=%s"), "Add\nfirst\n");
}

async function meetHostileRelay(browser, engine) {
  const { shows, press, send } = actions(browser, engine);
  const phone = { ...browser, press, send, sees: (text) => shows("body", text) };
  const [host, machine] = await Promise.all([startFileServer("python3"), startMachine(relay)]);
  try {
    await withstandHostileRelay(phone, { relay, machine, host });
  } finally {
    await Promise.allSettled([host.dispose(), machine.dispose()]);
  }
}

/** What a person does and sees. */
function actions(browser, engine) {
  let lastClickAt = 0;
  const untilStill = () => until(() => browser.evaluate(isStill), "the page to stop moving");
  /** Waits until a click can't be taken for the second of a double tap, which the app ignores. */
  const paced = async (click) => {
    await delay(Math.max(0, lastClickAt + DOUBLE_TAP.ms - Date.now()));
    await untilStill();
    await click();
    lastClickAt = Date.now();
  };
  const click = (xpath) => paced(() => browser.click(xpath));
  const press = (label) =>
    click(`//button[starts-with(normalize-space(), '${label}') or @aria-label='${label}']`);
  const message = () =>
    browser.evaluate(() => document.querySelector("[aria-label=Message]").value);
  return {
    click,
    press,
    /** Sends a line from the message box, and waits until the session has confirmed it. */
    async send(line) {
      await click("//textarea[@aria-label='Message']");
      await browser.type(line);
      await until(async () => (await message()) === line, "the message in its box");
      await press("Send");
      await until(async () => (await message()) === "", "the message to be confirmed");
    },
    /** Clicks the start of the terminal's row that has `text`. */
    clickText: (text) =>
      paced(async () => browser.clickAt(await browser.evaluate(startOfRow, ROWS, text))),
    shows: (selector, text) => until(() => browser.evaluate(hasText, selector, text), `"${text}"`),
    async fits(page) {
      await untilStill();
      await saveScreenshot(browser, `${engine}-${page}`);
      const { width } = ENGINES[engine].viewport;
      assert.equal(await browser.evaluate(() => innerWidth), width, "the page's width");
      assert.deepEqual(await browser.evaluate(overflowing), [], `wider than the screen: ${page}`);
    },
  };
}

async function saveScreenshot(browser, name) {
  const folder = process.env.TRANSOM_SHOTS;
  if (folder) writeFileSync(join(folder, `${name}.png`), await browser.screenshot());
}

// The functions below run in the page.

function hasText(selector, text) {
  return [...document.querySelectorAll(selector)].some((it) => it.textContent.includes(text));
}

/** Spinners and the cursor never stop, so they don't count. */
async function isStill() {
  // After two frames, the latest change has been drawn and its animations have begun.
  for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
  const ends = ({ effect }) => effect.getComputedTiming().endTime < Infinity;
  return !document.getAnimations().some((it) => it.playState === "running" && ends(it));
}

function startOfRow(selector, text) {
  const rows = [...document.querySelectorAll(selector)];
  const box = rows.find((row) => row.textContent.includes(text)).getBoundingClientRect();
  return { x: Math.round(box.x + 30), y: Math.round(box.y + box.height / 2) };
}

/** The start of each element that reaches past the left or the right edge of the screen. */
function overflowing() {
  // xterm.js keeps its helper elements off the screen on purpose.
  const exempt = ".xterm-helpers *";
  return [...document.querySelectorAll("body, body *")]
    .filter((element) => {
      const { left, right, width } = element.getBoundingClientRect();
      return width > 0 && (left < -1 || right > innerWidth + 1) && !element.matches(exempt);
    })
    .map((element) => element.outerHTML.slice(0, 100));
}
