/** A pairing link for another device, as a QR code. */

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { encode } from "uqr";
import type { Machine } from "../connection/machine";
import { Icon } from "../design/Icon";
import { messageOf } from "../protocol/errors";
import type { Answer } from "../protocol/messages";

/** Counted here, because a phone's clock and the machine's may disagree. */
const LIFETIME_MS = 5 * 60_000;

interface Props {
  machine: Machine;
  onPaired: () => void;
}

export function Invitation({ machine, onPaired }: Props): JSX.Element {
  const [url, setUrl] = useState<string>();
  const [problem, setProblem] = useState<string>();
  const [copied, setCopied] = useState(false);
  const [round, setRound] = useState(0);

  useEffect(() => {
    setUrl(undefined);
    setProblem(undefined);
    setCopied(false);
    machine.request<Answer<"pairingLink">>({ type: "pair" }).then(
      (link) => setUrl(link.url),
      (error: unknown) => setProblem(messageOf(error)),
    );
    const timer = setTimeout(() => setProblem("The code has expired."), LIFETIME_MS);
    return () => clearTimeout(timer);
  }, [round]);

  const invited = machine.invited.value;
  const before = useRef(invited);
  useEffect(() => {
    if (invited !== before.current) onPaired();
  }, [invited]);

  if (problem) {
    return (
      <div class="empty">
        <p role="alert">{problem}</p>
        <button class="button" onClick={() => setRound(round + 1)}>
          Make a new code
        </button>
      </div>
    );
  }
  const copy = (): void =>
    void navigator.clipboard.writeText(url ?? "").then(() => setCopied(true));
  return (
    <div class="stack invitation">
      <div class="qr">{url && <QrCode text={url} />}</div>
      <p class="muted small">
        Whoever scans this first gets full access to {machine.name}. It lasts five minutes.
      </p>
      <button class="button" disabled={!url} onClick={copy}>
        <Icon name={copied ? "check" : "copy"} size={20} /> {copied ? "Copied" : "Copy the link"}
      </button>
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
