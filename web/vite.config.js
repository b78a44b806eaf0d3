import { defineConfig } from "vite";

export default defineConfig({
  build: {
    // The oldest browsers whose WebCrypto has X25519.
    target: ["safari17", "chrome133", "firefox130"],
    // The relay's content security policy allows no data: URLs for fonts or scripts.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
  },
});
