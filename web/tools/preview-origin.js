/** A Vite plugin that builds the preview origin's files, and gives the app the shim as text. */

import { build } from "vite";

export function previewOrigin() {
  let bundle;
  return {
    name: "preview-origin",
    apply: "build",
    async config({ root, build: { target } }) {
      bundle = (entry) => bundleScript(root, target, `src/preview-origin/${entry}.ts`);
      const shim = await bundle("shim/main");
      return { define: { "import.meta.env.PREVIEW_SHIM": JSON.stringify(shim) } };
    },
    async generateBundle() {
      const emit = (fileName, source) => this.emitFile({ type: "asset", fileName, source });
      emit("transom-preview-worker.js", await bundle("worker"));
      // The script is in the page, which saves a round trip.
      emit(
        "transom-preview.html",
        `<!doctype html><html lang="en"><meta charset="utf-8"><title>Transom preview</title>` +
          `<body><script>${await bundle("bootstrap")}</script></body></html>\n`,
      );
    },
  };
}

async function bundleScript(root, target, entry) {
  const [{ output }] = await build({
    configFile: false,
    root,
    logLevel: "warn",
    publicDir: false,
    build: { write: false, target, lib: { entry, formats: ["iife"], name: "preview" } },
  });
  return output[0].code;
}
