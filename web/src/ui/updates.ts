/** What a person is told about a new version of the app. */

import { activateUpdate } from "../platform/updates";
import { toast } from "./toast";

/** Shows a toast with a button that switches to the new version. */
export function announceUpdate(): void {
  toast("A new version is ready.", { label: "Update", run: applyUpdate });
}

/** Switches to the new version, or says why that has to wait. */
export function applyUpdate(): void {
  void activateUpdate().then((done) => {
    if (!done)
      toast("Not updated: a message, upload or form is unfinished, here or in another tab.");
  });
}
