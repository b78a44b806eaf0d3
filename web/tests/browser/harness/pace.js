/** The app ignores the second tap of a double tap, and Playwright is quick enough to make one. */

import { setTimeout as delay } from "node:timers/promises";

/** As in src/ui/second-tap.ts, which the benchmarks' plain Node can't import. */
export const DOUBLE_TAP = { ms: 450, pixels: 32 };
const lastTaps = new WeakMap();
const paced = new WeakSet();

/** Makes every locator pause, as a person does, before it taps where the last tap just was. */
export function paceTaps(page) {
  const locators = Object.getPrototypeOf(page.locator("body"));
  if (paced.has(locators)) return;
  paced.add(locators);
  for (const method of ["tap", "click"]) {
    const press = locators[method];
    locators[method] = async function (options) {
      await this.waitFor({ timeout: options?.timeout });
      const box = await this.boundingBox();
      // A key that must first be scrolled into view may end up anywhere.
      const inView = box && box.x >= 0 && box.x + box.width <= this.page().viewportSize().width;
      const point = inView && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
      await afterLastTap(this.page(), point);
      await press.call(this, options);
      lastTaps.set(this.page(), { point, at: Date.now() });
    };
  }
}

export async function afterLastTap(page, point) {
  const last = lastTaps.get(page);
  if (!last) return;
  // With a margin, since a sheet may still be rising.
  const apart = point && last.point && Math.hypot(point.x - last.point.x, point.y - last.point.y);
  if (!apart || apart < 2 * DOUBLE_TAP.pixels)
    await delay(Math.max(0, last.at + DOUBLE_TAP.ms - Date.now()));
}
