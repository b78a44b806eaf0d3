import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

/** What only a browser has, and the few names that Node has too but that describe the page. */
const PAGE_GLOBALS = [
  ...Object.keys(globals.browser).filter((name) => !(name in globals["shared-node-browser"])),
  "localStorage",
  "navigator",
  "sessionStorage",
];

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  ts.configs.strict,
  // Terminal code matches control characters on purpose.
  { rules: { eqeqeq: "error", "no-control-regex": "off" } },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: ["tsconfig.json", "tsconfig.worker.json"] } },
    rules: { "@typescript-eslint/explicit-module-boundary-types": "error" },
  },
  {
    files: ["src/{protocol,client,model}/**"],
    rules: {
      "no-restricted-globals": [
        "error",
        {
          globals: PAGE_GLOBALS.map((name) => ({
            name,
            message: "Reach the browser through platform/.",
          })),
          checkGlobalObject: true,
        },
      ],
    },
  },
  {
    ignores: ["src/**"],
    // Tests run in Node and pass functions to the page.
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
);
