import { defineConfig } from "vitest/config";

const inChromium = (name, groupOrder) => ({
  test: {
    name,
    include: [`tests/${name}/**/*.test.{js,ts}`],
    fileParallelism: false,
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
      inChromium("browser", 1),
      inChromium("agents", 2),
      inChromium("upgrade", 3),
    ],
  },
});
