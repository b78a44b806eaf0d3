/** A pairing link for another device, as a QR code. */

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { encode } from "uqr";
import type { Machine } from "../../client/machine";
import * as limits from "../../protocol/generated/limits";
import { Icon } from "../../ui/Icon";
import { NOT_COPIED, writeClipboard } from "../../ui/toast";
import { messageOf } from "../../protocol/errors";

/** Timers stand still while a phone sleeps, so the expiry is checked against the clock. */
const CHECK_MS = 500;
const LIFETIME_MINUTES = limits.PAIRING_LINK_LIFETIME_MS / 60_000;

interface Props {
  machine: Machine;
  onPaired: () => void;
}

/** Shows a new link, and calls `onPaired` once a device has used it. */
export function PairingCode({ machine, onPaired }: Props): JSX.Element {
  const [round, setRound] = useState(0);
  const invited = machine.invitedDevice.value;
  const before = useRef(invited);
  useEffect(() => {
    if (invited !== before.current) onPaired();
  }, [invited]);
  return <OneLink key={round} machine={machine} onRenew={() => setRound(round + 1)} />;
}

/** One link, which is shown only for as long as it is known to be good. */
function OneLink({ machine, onRenew }: { machine: Machine; onRenew: () => void }): JSX.Element {
  const [url, setUrl] = useState<string>();
  const [ended, setEnded] = useState<string>();
  const [copied, setCopied] = useState<boolean>();
  const [channel, lastErrorEvent] = [
    machine.connection.channel.value,
    machine.lastErrorEvent.value,
  ];
  const atFirst = useRef({ channel, lastErrorEvent }).current;

  useEffect(() => {
    machine.request({ type: "pair" }).then(
      (link) => setUrl(link.url),
      (error: unknown) => setEnded(messageOf(error)),
    );
    // Not the link's `expiresAt`, because the phone's clock and the machine's may disagree.
    const expiry = Date.now() + limits.PAIRING_LINK_LIFETIME_MS;
    const timer = setInterval(() => {
      if (Date.now() >= expiry) setEnded((earlier) => earlier ?? "The code has expired.");
    }, CHECK_MS);
    return () => clearInterval(timer);
  }, []);

  // A daemon that restarts forgets its links, and from here that looks like any lost channel.
  const lost = url && channel !== atFirst.channel;
  if (ended || lost) {
    return (
      <div class="empty">
        <p role="alert">{ended ?? "The connection was lost, so the code may no longer work."}</p>
        <button class="button" disabled={!channel} onClick={onRenew}>
          Make a new code
        </button>
      </div>
    );
  }
  const copy = (): void => void writeClipboard(url ?? "").then(setCopied);
  return (
    <div class="stack invitation">
      <div class="qr">{url && <QrCode text={url} />}</div>
      <p class="muted small">
        Whoever scans this first gets full access to {machine.name}. It lasts {LIFETIME_MINUTES}{" "}
        minutes.
      </p>
      <button class="button" disabled={!url} onClick={copy}>
        <Icon name={copied ? "check" : "copy"} size={20} /> {copied ? "Copied" : "Copy the link"}
      </button>
      {(copied === false || lastErrorEvent !== atFirst.lastErrorEvent) && (
        <p class="error" role="alert">
          {copied === false ? NOT_COPIED : lastErrorEvent?.msg}
        </p>
      )}
    </div>
  );
}

function QrCode({ text }: { text: string }): JSX.Element {
  const { data, size } = encode(text, { border: 4 });
  const path = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg viewBox={`0 0 ${size} ${size}`} role="img" aria-label="Pairing code">
      <path d={path.join("")} fill="#000" shape-rendering="crispEdges" />
    </svg>
  );
}
