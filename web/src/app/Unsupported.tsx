/** What a browser that can't do the encryption is shown. */

import type { JSX } from "preact";
import { Logo } from "../ui/Logo";
import { servedBy } from "../platform/hosting";
import { generateKeyPair } from "../protocol/noise";

type MissingSupport = "https" | "x25519";

/** What this browser lacks for the encryption, if anything. */
export async function missingSupport(): Promise<MissingSupport | undefined> {
  if (!isSecureContext) return "https";
  return generateKeyPair().then(
    () => undefined,
    () => "x25519",
  );
}

/** Is drawn in place of the app, and says what to do. */
export function Unsupported({ lacking }: { lacking: MissingSupport }): JSX.Element {
  return (
    <main class="frame">
      <div class="empty">
        <Logo size={64} />
        {lacking === "https" ? (
          <>
            <h1>Transom needs HTTPS</h1>
            <p>
              Browsers offer encryption only to pages from <code>https://</code> or{" "}
              <code>localhost</code>.{" "}
              {servedBy() === "static" ? (
                "Open this app by its HTTPS address. If it has none, turn on HTTPS at its host."
              ) : (
                <>
                  Open the relay by its HTTPS address. If it has none, run{" "}
                  <code>transom-relay serve</code> with a certificate, or behind a proxy that has
                  one.
                </>
              )}
            </p>
          </>
        ) : (
          <>
            <h1>This browser is too old</h1>
            <p>Transom needs X25519, which came with iOS 17, Chrome 133 and Firefox 130.</p>
          </>
        )}
      </div>
    </main>
  );
}
