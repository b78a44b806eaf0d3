/** Starts the app. */

import "./top-level-only";
import "./keep-history-state";
import "../ui/tokens.css";
import "../ui/fonts.css";
import "../ui/base.css";
import { render } from "preact";
import { App } from "./App";
import { Unsupported, missingSupport } from "./Unsupported";
import { route } from "../platform/routes";
import { followViewport } from "./viewport";
import { connectMachines } from "../client/machines";
import { closeSheets } from "../ui/Sheet";
import { guardTaps } from "../ui/second-tap";
import { logUncaughtErrors } from "../platform/log";
import { startNotifications } from "../features/notify/start";
import { startModel } from "../model/machines";
import { watchForUpdates } from "../platform/updates";
import { publishProfile } from "../ui/terminal/profile";
import { announceUpdate } from "../ui/updates";

logUncaughtErrors();
const opened = route.peek();
// The machines are dialled while the terminal's code and font are still loading.
if (isSecureContext) {
  publishProfile();
  void connectMachines(opened.page === "session" ? opened.machineId : undefined).then(() =>
    watchForUpdates(announceUpdate),
  );
  startModel();
  startNotifications();
}
followViewport();
guardTaps();
route.subscribe(closeSheets);
render(isSecureContext ? <App /> : <Unsupported lacking="https" />, document.body);

void missingSupport().then((lacking) => {
  if (lacking) render(<Unsupported lacking={lacking} />, document.body);
});
