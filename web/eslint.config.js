import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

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
    ignores: ["src/**"],
    // Tests run in Node and pass functions to the page.
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
);
