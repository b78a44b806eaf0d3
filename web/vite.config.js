import { defineConfig } from "vite";
import { serviceWorker } from "./tools/service-worker.js";

export default defineConfig({
  plugins: [serviceWorker()],
  build: {
    // The oldest browsers whose WebCrypto has X25519.
    target: ["safari17", "chrome133", "firefox130"],
    // The relay's content security policy allows no data: URLs for fonts or scripts.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // The PDF viewer is large, and is fetched only for a PDF.
    chunkSizeWarningLimit: 1500,
  },
});
