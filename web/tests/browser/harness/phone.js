/** Chromium as a phone or a desktop, and what a person does with it. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { chromium } from "playwright-core";
import { afterLastTap, paceTaps } from "./pace.js";
import { until } from "./processes.js";

const ANDROID =
  "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36";
const touchScreen = (width, height) => ({
  viewport: { width, height },
  isMobile: true,
  hasTouch: true,
  userAgent: ANDROID,
});

export const PHONE = touchScreen(390, 844);
export const SMALL_PHONE = touchScreen(360, 640);
export const LANDSCAPE = touchScreen(844, 390);
export const DESKTOP = { viewport: { width: 1440, height: 900 } };

/**
 * The address bar's popups are pages of their own, and took a third of each test's time. This list
 * replaces Playwright's, so it repeats the features that would reach for the network or hold input.
 */
const UNWANTED_FEATURES = [
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  "AimEnabled",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "Translate",
];

export const ROWS = ".xterm:not(.waiting) .xterm-rows > div";

export const launchChromium = (relay, args) => chromium.launch(chromiumOptions(relay, args));

export function chromiumOptions(relay, args = []) {
  const executablePath =
    process.env.TRANSOM_CHROMIUM ??
    ["chromium", "chromium-browser", "google-chrome"]
      .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
      .find(existsSync);
  if (!executablePath) throw new Error("No Chromium on PATH. Name one in TRANSOM_CHROMIUM.");
  const trust = `--ignore-certificate-errors-spki-list=${relay.keyHash}`;
  return { executablePath, args: [trust, `--disable-features=${UNWANTED_FEATURES}`, ...args] };
}

/** A browser profile with one tab. `options` are Playwright's, such as `PHONE` or `DESKTOP`. */
export async function openDevice(browser, relay, options = PHONE) {
  const context = await browser.newContext({
    baseURL: relay.url,
    serviceWorkers: "block",
    reducedMotion: "reduce",
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  context.setDefaultTimeout(30_000);
  // Serves a fresh `npm run build` in place of the embedded app, to save rebuilding the relay.
  const dist = process.env.TRANSOM_WEB_DIST;
  if (dist) {
    // A page that came from no address counts as public, and may not reach loopback unasked.
    await context.grantPermissions(["local-network-access"]);
    await context.route(/^https:\/\/[^/]+\/(pair|assets\/.*|icons\/.*)?$/, (route) => {
      const { pathname } = new URL(route.request().url());
      return route.fulfill({ path: join(dist, pathname.includes(".") ? pathname : "index.html") });
    });
  }
  return new Device(await context.newPage(), options.hasTouch);
}

export class Device {
  /** Uncaught exceptions, and whatever the content security policy refused. */
  errors = [];
  #cdp;

  constructor(page, touch) {
    Object.assign(this, { page, touch });
    paceTaps(page);
    page.on("pageerror", (error) => this.errors.push(error.stack));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) this.errors.push(message.text());
    });
  }

  /** Taps or clicks the button or link with this accessible name. */
  async press(name) {
    const [button, link] = ["button", "link"].map((role) =>
      this.page.getByRole(role, { name, exact: true }),
    );
    await button.or(link)[this.touch ? "tap" : "click"]();
  }

  /** Taps the middle of a button twice, whatever is there by the second time. */
  async doubleTap(name, apartMs = 250, role = "button") {
    const box = await this.page.getByRole(role, { name, exact: true }).boundingBox();
    const point = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    await afterLastTap(this.page, point);
    const start = Date.now();
    // The events carry their own times, so a busy machine can't stretch the gap.
    for (const at of [start, start + apartMs]) {
      await until(() => Date.now() >= at);
      await Promise.all([
        this.fingers("touchStart", [point], at / 1000),
        this.fingers("touchEnd", [], at / 1000),
      ]);
    }
  }

  /** Waits for text outside the terminal. */
  sees(text) {
    return this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  async pair(machine) {
    await this.page.goto(await machine.pairingLink());
    await this.press("Pair");
    await this.page.getByRole("button", { name: "New session" }).waitFor();
    return this;
  }

  /** Shows a session, and waits until its terminal shows `ready`. */
  async open(machine, id, ready) {
    await this.page.goto(`./#/m/${machine.id}/s/${id}`);
    await this.shows(ready);
  }

  /** Starts the login shell from the list, and returns the session's id. */
  async newShell() {
    await this.press("New session");
    await this.page.getByRole("button", { name: /^Start on/ }).click();
    await this.shows("$");
    return this.page.url().split("/").at(-1);
  }

  /** Sends a line from the message box, and waits until the session has confirmed it. */
  async send(text) {
    const box = this.page.getByRole("textbox", { name: "Message" });
    await box.fill(text);
    await this.press("Send");
    await until(async () => (await box.inputValue()) === "", `"${text}" to be confirmed`);
  }

  /** The terminal's visible rows. */
  async rows() {
    const rows = await this.page.locator(ROWS).allTextContents();
    return rows.map((row) => row.replaceAll("\u00a0", " ").trimEnd());
  }

  /** Waits until the terminal shows a string or matches a pattern. */
  async shows(expected) {
    let screen;
    const found = async () => {
      screen = (await this.rows()).join("\n");
      return expected instanceof RegExp ? expected.test(screen) : screen.includes(expected);
    };
    await until(found, expected).catch((error) => {
      throw new Error(`${error.message} in:\n${screen}`);
    });
  }

  /** The middle of the last place where one row of the terminal shows `text`. */
  pointAt(text) {
    const find = (rows, text) => {
      const row = rows.findLast(({ textContent }) => textContent.includes(text));
      if (!row) return undefined;
      let offset = row.textContent.lastIndexOf(text) + Math.floor(text.length / 2);
      const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
      while (offset >= walker.nextNode().length) offset -= walker.currentNode.length;
      const range = new Range();
      range.setStart(walker.currentNode, offset);
      range.setEnd(walker.currentNode, offset + 1);
      const { x, y, width, height } = range.getBoundingClientRect();
      return { x: x + width / 2, y: y + height / 2 };
    };
    return until(() => this.page.locator(ROWS).evaluateAll(find, text), `"${text}" on the screen`);
  }

  async tapText(text) {
    const { x, y } = await this.pointAt(text);
    await afterLastTap(this.page, { x, y });
    if (!this.touch) return this.page.mouse.click(x, y);
    await this.stroke([{ x, y }]);
  }

  /**
   * A finger along `points`, which are `stepMs` apart by the events' own clock. They are sent
   * together, so that a busy machine can't turn a tap or a drag into a long press.
   */
  async stroke(points, { stepMs = 200 } = {}) {
    const start = Date.now();
    const at = (index) => (start + index * stepMs) / 1000;
    await Promise.all([
      ...points.map((point, i) => this.fingers(i ? "touchMove" : "touchStart", [point], at(i))),
      this.fingers("touchEnd", [], at(points.length > 1 ? points.length : 0)),
    ]);
  }

  fingers(type, touchPoints, timestamp) {
    return this.devtools("Input.dispatchTouchEvent", { type, touchPoints, timestamp });
  }

  async devtools(method, parameters) {
    this.#cdp ??= this.page.context().newCDPSession(this.page);
    return (await this.#cdp).send(method, parameters);
  }

  /** Reloads behind a shut gate, which opens only once the old page is gone. */
  async reloadWith(gate) {
    const url = this.page.url();
    await this.page.goto("about:blank");
    gate.open();
    await this.page.goto(url);
  }

  /** Headless Chromium never hides a page, so this stands in for switching apps. */
  setHidden(hidden) {
    return this.page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  }

  /** Stands in for an on-screen keyboard that leaves `height` of the page, or without that for none. */
  setKeyboard(height) {
    return this.page.evaluate((value) => {
      if (value) Object.defineProperty(visualViewport, "height", { value, configurable: true });
      else delete visualViewport.height;
      visualViewport.dispatchEvent(new Event("resize"));
    }, height);
  }

  /** Every key and value in localStorage and IndexedDB, and the name of every cache, as text. */
  stored() {
    return this.page.evaluate(async () => {
      const result = (request) =>
        new Promise((done) => (request.onsuccess = () => done(request.result)));
      const database = await result(indexedDB.open("transom"));
      const records = [...database.objectStoreNames].map((name) =>
        result(database.transaction(name).objectStore(name).getAll()),
      );
      const all = [
        { ...localStorage },
        { ...sessionStorage },
        await Promise.all(records),
        await caches.keys(),
      ];
      database.close();
      return JSON.stringify(all);
    });
  }

  /** Makes every later write to localStorage fail, as on a full disk. */
  fillStorage() {
    return this.page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException("full", "QuotaExceededError");
      };
    });
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /**
   * Chromium has hung on closing a profile whose service worker was installing. That says nothing
   * about the app, and the browser is ended with the test file, so this stops waiting and warns.
   */
  async close() {
    const closed = this.page.context().close();
    const gaveUp = delay(20_000, true, { ref: false });
    if (await Promise.race([closed, gaveUp])) console.warn("Chromium did not close a profile.");
  }
}
