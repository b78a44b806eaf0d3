/** A session's activity in the list, its mute, and the file that it offers. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Machine } from "../../client/machine";
import { Icon } from "../../ui/Icon";
import { toastError } from "../../ui/toast";
import type { Session } from "../../protocol/messages";
import { load, machineKey, save } from "../../platform/storage/local";
import { tapped } from "../notify/taps";
import "../notify/notify.css";

/** Offers whose bar stays away, per machine. */
const SETTLED_OFFERS = 50;

interface Props {
  machine: Machine;
  session: Session;
}

export function ActivityMarks({ session }: Pick<Props, "session">): JSX.Element {
  const { activity, muted } = session;
  return (
    <>
      {muted && (
        <span class="muted-mark" role="img" aria-label="Muted">
          <Icon name="bellOff" size={15} />
        </span>
      )}
      {activity === "waiting" && <span class="activity waiting-for-you">Waiting for you</span>}
      {activity === "working" && <span class="activity working">Working</span>}
    </>
  );
}

/** Why it waits, unless the row already says how it ended. */
export function Notice({ session, ending }: { session: Session; ending?: string }): JSX.Element {
  const { notice } = session;
  const isNews = notice && notice !== ending && notice !== "Waiting for you";
  return <>{isNews && <span class="session-notice">{notice}</span>}</>;
}

export function MuteItem({
  machine,
  session,
  onDone,
}: Props & { onDone: () => void }): JSX.Element {
  const { id, muted } = session;
  const toggle = (): void => {
    machine.request({ type: "mute", id, muted: !muted }).catch(toastError);
    onDone();
  };
  return (
    <button class="row" onClick={toggle}>
      <Icon name={muted ? "bell" : "bellOff"} /> {muted ? "Unmute" : "Mute"} notifications
    </button>
  );
}

/** The file from `transom show`. A tap on its notification opens it without a second tap. */
export function OfferBar({
  machine,
  session: { id, offer },
  onOpen,
}: Props & { onOpen: (path: string) => void }): JSX.Element | null {
  const storageKey = machineKey(machine.id, "settledOffers");
  const [settled, setSettled] = useState(() => load<string[]>(storageKey, []));
  const key = `${id}/${offer?.serial}`;
  const settle = (): void => {
    const latest = [key, ...settled].slice(0, SETTLED_OFFERS);
    save(storageKey, latest);
    setSettled(latest);
  };
  const open = (): void => {
    settle();
    if (offer) onOpen(offer.path);
  };
  const serial = tapped.value?.session === id ? tapped.value.offer : undefined;
  useEffect(() => {
    // The list that was stored can be older than the push.
    if (!offer || serial === undefined || offer.serial < serial) return;
    tapped.value = undefined;
    open();
  }, [serial, key]);

  if (!offer || settled.includes(key)) return null;
  return (
    <div class="offer">
      <button class="row" onClick={open}>
        <Icon name="file" size={20} />
        <span class="clip">Open {offer.path.split("/").at(-1)}</span>
      </button>
      <button class="icon-button" aria-label="Dismiss this file" onClick={settle}>
        <Icon name="close" size={18} />
      </button>
    </div>
  );
}
