/** Suggests putting the app on the home screen, where browsers keep its keys. */

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { installed } from "../../platform/routes";
import { Icon } from "../../ui/Icon";
import { installHintDismissed } from "../../platform/storage/preferences";
import { ios } from "../../platform/browser";

interface InstallOffer extends Event {
  prompt(): Promise<unknown>;
}

/** Only Chromium offers to install by script, and only iOS has `standalone`. */
const offer = signal<InstallOffer | undefined>(undefined);

addEventListener("beforeinstallprompt", (event) => {
  event.preventDefault();
  offer.value = event as InstallOffer;
});

export function InstallHint(): JSX.Element | null {
  if (installed || installHintDismissed.value || !(ios || offer.value)) return null;
  const install = (): void => {
    void offer.value?.prompt();
    offer.value = undefined;
  };
  return (
    <div class="notice">
      <p class="grow">
        {ios
          ? "Safari forgets a pairing after a week without a visit. To keep it, tap Share, then Add to Home Screen, and pair inside the app."
          : "Install Transom to open it from your home screen."}
      </p>
      {offer.value && (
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
