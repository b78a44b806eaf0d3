/** A Vite plugin that builds the service worker, once it knows the names of the app's files. */

import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";

export function serviceWorker() {
  let config;
  return {
    name: "service-worker",
    apply: "build",
    configResolved: (resolved) => void (config = resolved),
    async writeBundle({ dir }, bundle) {
      const icons = readdirSync(join(dir, "icons")).map((name) => `icons/${name}`);
      const outputs = Object.values(bundle);
      const files = [...essential(outputs), ...icons, "manifest.webmanifest"].sort();
      const hash = createHash("sha256");
      for (const file of ["index.html", ...files]) hash.update(readFileSync(join(dir, file)));

      const BUILD = {
        version: hash.digest("hex").slice(0, 16),
        linked: readFileSync(join(dir, "index.html"), "utf8").match(/assets\/[^"]+/g),
        files,
      };
      await build({
        configFile: false,
        root: config.root,
        logLevel: "warn",
        publicDir: false,
        define: { BUILD: JSON.stringify(BUILD) },
        build: {
          outDir: dir,
          emptyOutDir: false,
          target: config.build.target,
          lib: {
            entry: "src/service-worker/main.ts",
            formats: ["iife"],
            name: "sw",
            fileName: () => "sw.js",
          },
        },
      });
    },
  };
}

/** The app's own files and what they import. Grammars, pdf.js, Mermaid and KaTeX are cached when used. */
function essential(outputs) {
  const byName = new Map(outputs.map((output) => [output.fileName, output]));
  const own = ({ fileName, moduleIds }) =>
    moduleIds
      ? moduleIds.some((id) => id.includes("/src/") && !id.includes("/node_modules/")) &&
        !moduleIds.some((id) => id.includes("/pdfjs-dist/"))
      : /\.(css|woff2)$|\/photo-worker-/.test(fileName) && !fileName.includes("KaTeX");
  const names = new Set(outputs.filter(own).map(({ fileName }) => fileName));
  for (const name of names) for (const needed of byName.get(name).imports ?? []) names.add(needed);
  return names;
}
