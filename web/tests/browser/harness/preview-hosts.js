/** An exported app and its preview origin, on two static hosts. */

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { TRANSOM } from "./processes.js";
import { startStaticHost } from "./static-host.js";

/**
 * Two static hosts: `app`, and its `preview` origin on another port. They use the certificate of
 * `relay`, because only under HTTPS can a server's own addresses count as mixed content.
 */
export async function startPreviewHosts(relay) {
  const tls = { cert: fs.readFileSync(relay.cert), key: fs.readFileSync(relay.key) };
  const [app, preview] = [
    await startStaticHost({ tls }),
    await startStaticHost({ path: "/", tls }),
  ];
  fs.rmSync(preview.directory, { recursive: true });
  const [appOrigin, origin] = [app, preview].map(({ url }) => new URL(url).origin);
  const dist = process.env.TRANSOM_WEB_DIST;
  if (dist) {
    fs.mkdirSync(preview.directory);
    for (const name of fs.readdirSync(dist).filter((it) => it.startsWith("transom-preview"))) {
      fs.copyFileSync(join(dist, name), join(preview.directory, name));
    }
    fs.writeFileSync(join(app.directory, "preview.json"), JSON.stringify({ origin }));
    const settings = JSON.stringify({ app: appOrigin });
    fs.writeFileSync(join(preview.directory, "transom-preview.json"), settings);
  } else {
    const flags = ["--preview-dir", preview.directory, "--preview-url", origin];
    execFileSync(TRANSOM, ["export-app", app.directory, "--app-url", app.url, ...flags]);
  }
  // The app's own worker would spend each test's time on filling its cache.
  fs.rmSync(join(app.directory, "sw.js"));
  return { app, preview, origin, dispose: () => Promise.all([app.dispose(), preview.dispose()]) };
}
