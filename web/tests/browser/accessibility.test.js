import axe from "axe-core";
import { expect, test } from "vitest";
import { DESKTOP, SMALL_PHONE, useWorld } from "./harness/index.js";
import { tour } from "./harness/tour.js";

const world = useWorld();

/** Runs in the page. */
async function faults() {
  // A program chooses the colours of its own output.
  const { violations } = await window.axe.run(
    { exclude: ".xterm-rows" },
    { resultTypes: ["violations"] },
  );
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));

  const controls = [...document.querySelectorAll("a, button, input, textarea")].filter((control) =>
    control.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
  );
  const small = controls.filter((control) => {
    const { width, height } = (control.closest("label") ?? control).getBoundingClientRect();
    return Math.min(width, height) < 43.9;
  });
  const zooming = controls.filter(
    (control) =>
      control.matches("textarea, .field") && parseFloat(getComputedStyle(control).fontSize) < 16,
  );
  const overflowing = [...document.querySelectorAll(".app, .page-body, .sheet-body")].filter(
    ({ scrollWidth, clientWidth }) => scrollWidth > clientWidth,
  );
  const named = (fault, elements) =>
    elements.map(({ outerHTML }) => `${fault}: ${outerHTML.slice(0, 120)}`);
  return [
    ...serious,
    ...named("small", small),
    ...named("zooms", zooming),
    ...named("overflows", overflowing),
  ];
}

test.each([
  ["a small phone, light", { ...SMALL_PHONE, colorScheme: "light" }],
  ["a desktop, dark", { ...DESKTOP, colorScheme: "dark" }],
])("on %s, no screen has a serious axe finding or a target under 44px", async (_, options) => {
  const device = await world.device(options);
  await device.page.addInitScript(axe.source);
  await tour(device, world.machine, async (screen) => {
    expect.soft(await device.page.evaluate(faults), screen).toEqual([]);
  });

  await device.page.getByLabel("Screen reader support").check();
  await device.open(world.machine, await world.machine.run("echo spoken; cat"), "spoken");
  await device.page.getByLabel("Terminal").getByRole("listitem").getByText("spoken").waitFor();
});
