/**
 * The first page in a preview's frame. It clears what an earlier preview left on this origin, gives
 * the worker its port, and then replaces itself with the previewed page.
 */

import {
  CONFINED_QUERY,
  PREVIEW_VERSION,
  SETTINGS_PATH,
  type Start,
  WORKER_PATH,
  type WindowMessage,
  type WorkerCommand,
} from "../protocol/preview";
import { clearStorage } from "./clear-storage";

/** How long the pages of an earlier preview get to end. */
const OTHERS_TIMEOUT_MS = 10_000;

/** Nothing that this page says is secret, and it must be able to say that the app is the wrong one. */
const tell = (message: WindowMessage): void => parent.postMessage(message, "*");

if (parent === self) document.body.textContent = "Transom shows its previews here. Open the app.";
else {
  run().catch((error: unknown) =>
    tell({ type: "failed", reason: error instanceof Error ? error.message : String(error) }),
  );
}

async function run(): Promise<void> {
  const answered = new Promise<MessageEvent<Start>>((resolve) =>
    addEventListener("message", (event: MessageEvent<Start | undefined>) => {
      if (event.source === parent && event.data?.type === "start") {
        resolve(event as MessageEvent<Start>);
      }
    }),
  );
  tell({ type: "bootstrap", version: PREVIEW_VERSION, path: location.hash.slice(1) || undefined });
  const [app, { origin, data: start, ports }] = await Promise.all([appOrigin(), answered]);
  if (origin !== app) throw new Error(`${location.origin} shows previews only for ${app}.`);

  const worker = await startWorker(WORKER_PATH + (start.confined ? CONFINED_QUERY : ""));
  if (start.clear !== "nothing") {
    await untilAlone(worker);
    sessionStorage.clear();
  }
  if (start.clear === "all") await clearStorage();
  worker.postMessage("connect" satisfies WorkerCommand, [...ports]);
  // The answer shows that the worker has taken the port, which it must before the first request.
  await countOthers(worker);
  tell({ type: "started" });
  location.replace(location.origin + start.path);
}

async function appOrigin(): Promise<string> {
  try {
    const response = await fetch(SETTINGS_PATH, { cache: "no-cache" });
    return new URL(((await response.json()) as { app: string }).app).origin;
  } catch {
    throw new Error(`${location.origin}${SETTINGS_PATH} is missing, or names no app.`);
  }
}

async function startWorker(path: string): Promise<ServiceWorker> {
  if (!("serviceWorker" in navigator)) {
    throw new Error("This browser allows no service worker here, as some don't in a private tab.");
  }
  const registration = await navigator.serviceWorker.register(path, { scope: "/" });
  // One that is registered for a longer path would get that path's requests.
  for (const other of await navigator.serviceWorker.getRegistrations()) {
    if (other.scope !== registration.scope) await other.unregister();
  }
  const worker = registration.installing ?? registration.waiting ?? registration.active;
  while (worker?.state !== "activated") {
    if (!worker || worker.state === "redundant") throw new Error("Its worker did not start.");
    await new Promise((changed) => worker.addEventListener("statechange", changed, { once: true }));
  }
  if (worker.scriptURL !== location.origin + path) throw new Error("Another worker is running.");
  return worker;
}

/** An earlier preview's page, in a tab that hasn't yet closed it, could read the next one's storage. */
async function untilAlone(worker: ServiceWorker): Promise<void> {
  const deadline = Date.now() + OTHERS_TIMEOUT_MS;
  while ((await countOthers(worker)) > 0) {
    if (Date.now() > deadline) throw new Error("Another tab still shows a preview. Close it.");
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

function countOthers(worker: ServiceWorker): Promise<number> {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage("countOthers" satisfies WorkerCommand, [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data as number)));
}
