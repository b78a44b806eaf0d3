/** The rules for imports within `src`, which `npm run lint` checks. Imports of types count too. */

/** From low to high. A layer may import from those before it. */
const LAYERS = ["protocol", "platform", "client", "model", "ui", "features", "app"];

const inFolders = (folders) => `^src/(${folders.join("|")})/`;
const rule = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

export default {
  forbidden: [
    ...LAYERS.map((layer, index) =>
      rule(
        `${layer}-imports-downward`,
        "Move what is shared to a lower layer, or pass it in from a higher one.",
        { path: inFolders([layer]) },
        { path: "^src/", pathNot: inFolders(LAYERS.slice(0, index + 1)) },
      ),
    ),
    rule(
      "service-worker-imports-downward",
      "The service worker has no page, and no connection to a machine.",
      { path: inFolders(["service-worker"]) },
      { path: "^src/", pathNot: inFolders(["protocol", "platform", "service-worker"]) },
    ),
    rule(
      "preview-origin-imports-downward",
      "This code runs beside an untrusted page, and has nothing of the app's.",
      { path: inFolders(["preview-origin"]) },
      { path: "^src/", pathNot: inFolders(["protocol", "preview-origin"]) },
    ),
    rule(
      "no-file-outside-the-layers",
      "No rule would cover this file's imports.",
      { path: "^src/", pathNot: inFolders([...LAYERS, "service-worker", "preview-origin"]) },
      {},
    ),
    rule(
      "no-feature-imports-another",
      "Share state through the model, or let app/ pass the other feature's part as a prop.",
      { path: "^src/features/([^/]+)/" },
      { path: "^src/features/", pathNot: "^src/features/$1/" },
    ),
    rule(
      "viewers-take-props",
      "A viewer must work outside the reader. Pass it text, or a callback.",
      { path: inFolders(["ui/viewers"]) },
      { path: inFolders(["client", "model"]), pathNot: inFolders(["model/paths"]) },
    ),
    rule("no-circles", "Move what both files need into a third.", {}, { circular: true }),
    rule(
      "no-drawing-below-ui",
      "These layers run without a page. Of the packages they may use signals and xterm.js's types.",
      { path: inFolders(["protocol", "client", "model"]) },
      { path: "node_modules/", pathNot: "node_modules/(@preact/signals|@xterm/xterm)/" },
    ),
    rule(
      "only-xterm-types-below-ui",
      "Use `import type`, and let ui/terminal make the emulator.",
      { path: inFolders(["protocol", "platform", "client", "model"]) },
      { path: "node_modules/@xterm/", dependencyTypesNot: ["type-only"] },
    ),
    rule(
      "no-components-below-ui",
      "Components and styles belong in ui/ or in a feature.",
      { path: inFolders(["protocol", "platform", "client", "model"]) },
      { path: "node_modules/preact/|\\.(tsx|css)$" },
    ),
    rule("no-unresolved", "No rule can check this import.", {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["browser", "import", "default"],
      mainFields: ["module", "main", "types"],
    },
  },
};
