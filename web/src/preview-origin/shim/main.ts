/** The script that runs first in every previewed document. It is a convenience, and guards nothing. */

import { POSTED_MARK, type WorkerCommand } from "../../protocol/preview";
import { listen, tell } from "./app";
import { replaceCookies } from "./cookies";
import { followNavigation } from "./navigation";
import { reportProblems } from "./problems";
import { replaceWebSocket } from "./websocket";

/** Browsers stop a worker after 30 s without an event, even in the middle of a response. */
const STAY_AWAKE_MS = 15_000;

// In a frame, a reload or a step back would post the form again unasked. This makes them a GET.
if (document.currentScript?.getAttribute("src")?.endsWith(POSTED_MARK)) {
  history.replaceState(history.state, "");
}
// Frameworks that hydrate the whole document expect only the elements that they sent.
document.currentScript?.remove();
serveWorker();
replaceCookies();
replaceWebSocket();
followNavigation();
reportProblems();
addEventListener("pagehide", ({ persisted }) => persisted || tell({ type: "gone" }));

// Pages do without these where a browser lacks them. A page's own service worker would replace
// ours, and Vite would wait for its server in a shared worker, whose WebSockets lead nowhere.
Reflect.deleteProperty(Navigator.prototype, "serviceWorker");
Reflect.deleteProperty(window, "SharedWorker");

function serveWorker(): void {
  const workers = navigator.serviceWorker;
  const command = (name: WorkerCommand, ports: MessagePort[] = []): void =>
    workers.controller?.postMessage(name, ports);
  workers.onmessage = ({ data }) => data === "needPort" && tell({ type: "needPort" });
  listen(({ type }, ports) => type === "port" && command("connect", ports));
  setInterval(() => command("stayAwake"), STAY_AWAKE_MS);
}
