/**
 * Who serves this app, and at what address. One build serves both kinds of host: `transom
 * export-app` changes only the page's `served-by` tag.
 */

/** A relay, or a static host that holds an exported app. */
export type AppHost = "relay" | "static";

/** Who serves this app. */
export function servedBy(): AppHost {
  const tag = document.querySelector<HTMLMetaElement>('meta[name="served-by"]');
  return tag?.content === "static" ? "static" : "relay";
}

/** The path of the app's directory, which ends in a slash. */
export const appDirectory = (): string => new URL(".", location.href).pathname;

/** The path of the app's page. `index.html` is kept, since some hosts serve no directories. */
export function appPath(): string {
  const namesFile = servedBy() === "static" && location.pathname.endsWith("/index.html");
  return namesFile ? location.pathname : appDirectory();
}

/** What stands ahead of `#` in a pairing link that leads to this app. */
export const pairingAddress = (): string =>
  location.origin + (servedBy() === "relay" ? "/pair" : appPath());

/** How to get a newer app: `label` in a few words, and `advice` as whole sentences. */
export function appUpgrade(): { label: string; advice: string } {
  if (servedBy() === "relay") {
    return {
      label: "Upgrade the relay",
      advice: `Upgrade the relay at ${location.host}, which serves this app. Then reload this page.`,
    };
  }
  return {
    label: "Upgrade the app",
    advice: `Run “transom export-app” with the newer Transom, and publish the files at ${location.host}. Then reload this page.`,
  };
}
