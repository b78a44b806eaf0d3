/** The bar that opens the file which `transom show` has offered. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { SessionModel } from "../../model/session";
import { load, machineKey, save } from "../../platform/storage/local";
import { Icon } from "../../ui/Icon";

/** How many opened or dismissed offers are remembered for each machine. */
const MAX_DISMISSED = 50;

interface Props {
  session: SessionModel;
  onOpen: (path: string) => void;
}

/** Shown until the file is opened or dismissed. A tap on its notification opens it directly. */
export function OfferBar({ session, onOpen }: Props): JSX.Element | null {
  const offer = session.info?.offer;
  const storageKey = machineKey(session.machine.id, "settledOffers");
  const [dismissed, setDismissed] = useState(() => load<string[]>(storageKey, []));
  const key = `${session.id}/${offer?.serial}`;
  const dismiss = (): void => {
    const latest = [key, ...dismissed].slice(0, MAX_DISMISSED);
    save(storageKey, latest);
    setDismissed(latest);
  };
  const open = (): void => {
    dismiss();
    if (offer) onOpen(offer.path);
  };
  const tappedSerial = session.notificationTap.value?.offer;
  useEffect(() => {
    // The session list may be older than the push. If so, this runs again with the next list.
    if (!offer || tappedSerial === undefined || offer.serial < tappedSerial) return;
    session.notificationTap.value = undefined;
    open();
  }, [tappedSerial, key]);

  if (!offer || dismissed.includes(key)) return null;
  return (
    <div class="offer">
      <button class="row" onClick={open}>
        <Icon name="file" size={20} />
        <span class="clip">Open {offer.path.split("/").at(-1)}</span>
      </button>
      <button class="icon-button" aria-label="Dismiss this file" onClick={dismiss}>
        <Icon name="close" size={18} />
      </button>
    </div>
  );
}
