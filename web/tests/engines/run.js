/**
 * Pairs, types and reads a file in WebKit and in Firefox, over WebDriver.
 *
 *   npm run test:engines -- [webkit] [firefox]
 *
 * Needs WebKitWebDriver (Debian: webkit2gtk-driver), and geckodriver with Firefox, on PATH.
 * Screenshots go to the directory in TRANSOM_SHOTS, if that is set.
 */

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROWS } from "../browser/harness/phone.js";
import { startMachine, startRelay, until } from "../browser/harness/processes.js";
import { ENTER, startBrowser } from "./webdriver.js";

const ENGINES = {
  webkit: { driver: "WebKitWebDriver", capabilities: {} },
  firefox: {
    driver: "geckodriver",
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
      await exercise(browser, machine);
      console.log(`${name} ${browser.version}: paired, typed, read a file, and stayed paired`);
    } finally {
      const shots = process.env.TRANSOM_SHOTS;
      if (shots && browser) writeFileSync(join(shots, `${name}.png`), await browser.screenshot());
      await browser?.close();
      await machine.dispose();
    }
  }
} finally {
  await relay.dispose();
}

async function exercise(browser, machine) {
  const press = (label) => browser.click(`//button[starts-with(normalize-space(), '${label}')]`);
  const shows = (selector, text) =>
    until(
      () =>
        browser.evaluate(
          (selector, text) =>
            [...document.querySelectorAll(selector)].some((e) => e.textContent.includes(text)),
          selector,
          text,
        ),
      text,
    );
  // Long enough to arrive deflated, in several chunks.
  machine.write("src/main.rs", `// over the transom\n${"let padding = 0;\n".repeat(9000)}`);

  await browser.visit(await machine.pairingLink());
  await press("Pair");
  await press("New session");
  await press("Start on");
  await shows(ROWS, "$");
  await browser.type(`echo typed-$((6 * 7))${ENTER}`);
  await shows(ROWS, "typed-42");

  await browser.reload();
  await shows(ROWS, "typed-42");
  await browser.click("//textarea[@aria-label='Message']");
  await browser.type(`ls src/*${ENTER}`);
  await shows(ROWS, "src/main.rs");
  const point = await browser.evaluate((selector) => {
    const rows = [...document.querySelectorAll(selector)];
    const { x, y } = rows
      .find((row) => row.textContent.includes("main.rs"))
      .getBoundingClientRect();
    return { x: Math.round(x + 30), y: Math.round(y + 8) };
  }, ROWS);
  await browser.clickAt(point);
  await shows("body", "over the transom");
}
