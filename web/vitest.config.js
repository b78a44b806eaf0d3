import { defineConfig } from "vitest/config";

const inChromium = (name, groupOrder, maxWorkers = 1) => ({
  test: {
    name,
    include: [`tests/${name}/**/*.test.{js,ts}`],
    maxWorkers,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
    sequence: { groupOrder },
  },
});

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["tests/{unit,snapshots}/**/*.test.{js,ts}"],
          testTimeout: 60_000,
        },
      },
      // Each file has its own relay, daemon and browser, and mostly waits for them.
      inChromium("browser", 1, 3),
      inChromium("agents", 2, 2),
      inChromium("upgrade", 3),
      inChromium("frameworks", 4),
    ],
  },
});
