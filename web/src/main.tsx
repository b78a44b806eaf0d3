/** Starts the app. */

import "./design/tokens.css";
import "./design/fonts.css";
import "./design/base.css";
import { render } from "preact";
import { App } from "./app/App";
import { Unsupported, missingSupport } from "./app/Unsupported";
import { route } from "./app/routes";
import { followViewport } from "./app/viewport";
import { connectMachines } from "./connection/machines";
import { closeSheets } from "./design/Sheet";
import { guardTaps } from "./design/second-tap";
import { logUncaughtErrors } from "./diagnostics/log";
import { startNotifications } from "./notify/page";
import { keepDrafts } from "./typing/drafts";
import { watchForUpdates } from "./worker/updates";

logUncaughtErrors();
const opened = route.peek();
// The machines are dialled while the terminal's code and font are still loading.
if (isSecureContext) {
  void connectMachines(opened.page === "session" ? opened.machineId : undefined).then(
    watchForUpdates,
  );
  startNotifications();
  keepDrafts();
}
followViewport();
guardTaps();
route.subscribe(closeSheets);
render(isSecureContext ? <App /> : <Unsupported lacking="https" />, document.body);

void missingSupport().then((lacking) => {
  if (lacking) render(<Unsupported lacking={lacking} />, document.body);
});
