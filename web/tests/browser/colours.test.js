/** Text that programs colour is readable in both themes. */

import { expect, test } from "vitest";
import { ROWS, useWorld } from "./harness/index.js";

const world = useWorld();

/** Runs in the page. Gives the colours of each word, as they are drawn. */
function coloursOf(spans) {
  const page = getComputedStyle(document.querySelector(".terminal-area")).backgroundColor;
  const entries = spans.map((span) => {
    const { color, backgroundColor } = getComputedStyle(span);
    const background = backgroundColor === "rgba(0, 0, 0, 0)" ? page : backgroundColor;
    return [span.textContent.trim(), { text: color, background }];
  });
  return Object.fromEntries(entries.filter(([word]) => word));
}

/** WCAG's contrast ratio. */
function contrast({ text, background }) {
  const luminance = (colour) => {
    const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = colour.match(/\d+/g).map((value) => linear(value / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const [one, other] = [luminance(text), luminance(background)];
  return Math.max(one / other, other / one);
}

test("inverse text swaps the two colours, and every pair of colours has contrast", async () => {
  const phone = await world.paired();
  const styles = { plain: "0", inverse: "7", black: "30" };
  for (let colour = 0; colour < 8; colour++) {
    styles[`text${colour}`] = `3${colour}`;
    styles[`inverse${colour}`] = `7;3${colour}`;
    styles[`blackOn${colour}`] = `30;4${colour}`;
    styles[`whiteOn${colour}`] = `37;4${colour}`;
  }
  const lines = Object.entries(styles).map(([word, style]) => `\\e[${style}m${word}\\e[m\\n`);
  const id = await world.machine.run(`printf '${lines.join("")}'; cat`);
  await phone.open(world.machine, id, "whiteOn7");
  const drawn = () => phone.page.locator(`${ROWS} span`).evaluateAll(coloursOf);

  const light = await drawn();
  await phone.page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(async () => (await drawn()).inverse.background).toBe("rgb(231, 229, 224)");
  for (const { plain, inverse, ...words } of [light, await drawn()]) {
    expect(inverse).toEqual({ text: plain.background, background: plain.text });
    expect(Object.keys(words).length).toBe(33);
    expect(Object.entries(words).filter(([, colours]) => contrast(colours) < 4.45)).toEqual([]);
  }
  // htop and tmux put black on green and cyan. It must stay black, and not be turned grey.
  for (const word of ["blackOn2", "blackOn6"]) expect(light[word].text).toBe(light.black.text);
});
