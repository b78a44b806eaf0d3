/** Suggests putting the app on the home screen, where browsers keep its keys. */

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { installed } from "../../platform/routes";
import { Icon } from "../../ui/Icon";
import { installHintDismissed } from "../../platform/storage/preferences";
import { isIos } from "../../platform/browser";

interface BeforeInstallPromptEvent extends Event {
  prompt(): Promise<unknown>;
}

/** Only Chromium lets a script start the installation, with this event. */
const installPrompt = signal<BeforeInstallPromptEvent | undefined>(undefined);

addEventListener("beforeinstallprompt", (event) => {
  event.preventDefault();
  installPrompt.value = event as BeforeInstallPromptEvent;
});

/** The hint under the list, until the app is installed or the hint is dismissed. */
export function InstallHint(): JSX.Element | null {
  if (installed || installHintDismissed.value || !(isIos() || installPrompt.value)) return null;
  const install = (): void => {
    void installPrompt.value?.prompt();
    installPrompt.value = undefined;
  };
  return (
    <div class="notice">
      <p class="grow">
        {isIos()
          ? "Safari forgets a pairing after a week without a visit. To keep it, tap Share, then Add to Home Screen, and pair inside the app."
          : "Install Transom to open it from your home screen."}
      </p>
      {installPrompt.value && (
        <button class="button quiet" onClick={install}>
          Install
        </button>
      )}
      <button
        class="icon-button"
        aria-label="Hide this hint"
        onClick={() => (installHintDismissed.value = true)}
      >
        <Icon name="close" size={18} />
      </button>
    </div>
  );
}
