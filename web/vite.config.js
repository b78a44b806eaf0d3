import { defineConfig } from "vite";
import { previewOrigin } from "./tools/preview-origin.js";
import { serviceWorker } from "./tools/service-worker.js";
import { woff2Only } from "./tools/woff2-only.js";
import { xtermInverse } from "./tools/xterm-inverse.js";

// Cargo names the release when the relay's build script runs this.
const release = process.env.CARGO_PKG_VERSION ?? "development";

export default defineConfig({
  // Relative addresses let the app live in any directory of a static host.
  base: "./",
  plugins: [xtermInverse(), woff2Only(), previewOrigin(), serviceWorker()],
  define: { "import.meta.env.RELEASE": JSON.stringify(release) },
  build: {
    // The oldest browsers whose WebCrypto has X25519.
    target: ["safari17", "chrome133", "firefox130"],
    // The content security policy allows no data: URLs for fonts or scripts.
    assetsInlineLimit: 0,
    // The bundled packages' licences ask that their notices go with the code.
    license: { fileName: "licenses.txt" },
    rolldownOptions: {
      output: {
        // Many hosts know no type for `.mjs`, and a browser runs a module only if it has one.
        assetFileNames: ({ names }) =>
          `assets/[name]-[hash]${names[0]?.endsWith(".mjs") ? ".js" : "[extname]"}`,
      },
    },
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // The PDF viewer is large, and is fetched only for a PDF.
    chunkSizeWarningLimit: 1500,
  },
});
