/** Pairing: getting a link by camera or by paste, then using it on a tap. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import * as limits from "../../protocol/generated/limits";
import { BackLink } from "../../ui/BackLink";
import { HOME_URL, SETTINGS_URL, followLink, go } from "../../platform/routes";
import { machines, storageProblem } from "../../client/machines";
import { Icon } from "../../ui/Icon";
import { LiteralInput } from "../../ui/LiteralInput";
import { Logo } from "../../ui/Logo";
import { Sheet } from "../../ui/Sheet";
import { lazy } from "../../ui/lazy";
import { useAction } from "../../ui/second-tap";
import { messageOf } from "../../protocol/errors";
import { type PairingLink, parseLink } from "../../protocol/link";
import { guessLabel, pair } from "./pair";
import "./pairing.css";

const Scanner = lazy(async () => (await import("./Scanner")).Scanner);

interface ParsedLink {
  link?: PairingLink;
  problem?: string;
}

/** The pairing page. `link` is set if the app was opened at a pairing link. */
export function PairPage({ link: opened }: { link?: string }): JSX.Element {
  const [{ link, problem }, setParsed] = useState<ParsedLink>(() => (opened ? parse(opened) : {}));
  const first = machines.value?.length === 0;
  return (
    <div class="page pairing">
      <div class="bar">
        {!first && <BackLink />}
        {first && !link && (
          <a
            class="icon-button to-settings"
            href={SETTINGS_URL}
            aria-label="Settings"
            onClick={followLink}
          >
            <Icon name="settings" />
          </a>
        )}
      </div>
      <div class="page-body">
        <Logo size={72} />
        {link ? (
          <UseLink link={link} onGiveUp={() => setParsed({})} />
        ) : (
          <GetLink first={first} problem={problem} onText={(text) => setParsed(parse(text))} />
        )}
      </div>
    </div>
  );
}

function parse(text: string): ParsedLink {
  try {
    const link = parseLink(text);
    if (link.origin === location.origin) return { link };
    return { problem: `That link belongs to another relay. Open it at ${link.origin}.` };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

interface GetLinkProps {
  first: boolean;
  problem?: string;
  onText: (text: string) => void;
}

function GetLink({ first, problem, onText }: GetLinkProps): JSX.Element {
  const [scanning, setScanning] = useState(false);
  const [text, setText] = useState("");
  const submit = (event: Event): void => {
    event.preventDefault();
    onText(text);
  };
  const scanned = (code: string): void => {
    setScanning(false);
    onText(code);
  };
  return (
    <>
      <h1>{first ? "Your terminals, on this screen" : "Add a machine"}</h1>
      <p class="muted">Run this on your computer, then scan the code that it shows.</p>
      <code class="command">transom pair</code>
      <button class="button primary" onClick={() => setScanning(true)}>
        <Icon name="scan" /> Scan the code
      </button>
      <form class="with-button" onSubmit={submit}>
        <LiteralInput
          aria-label="Pairing link"
          placeholder="Or paste the link"
          inputMode="url"
          value={text}
          onText={setText}
        />
        <button class="button" disabled={!text.trim()}>
          Continue
        </button>
      </form>
      <p class="error" role="alert">
        {problem ?? storageProblem.value}
      </p>
      {first && (
        <p class="footnote">
          Paired before? An app on the home screen doesn't share the browser's storage, and Safari
          clears a site after a week without a visit. Pair again; your sessions are still there.
        </p>
      )}
      {scanning && (
        <Sheet title="Scan the code" onClose={() => setScanning(false)}>
          <Scanner onCode={scanned} />
        </Sheet>
      )}
    </>
  );
}

/** Pairs only on a tap: link previews and scanner apps open links too, and would use them up. */
function UseLink({ link, onGiveUp }: { link: PairingLink; onGiveUp: () => void }): JSX.Element {
  const [label, setLabel] = useState(() => guessLabel(navigator.userAgent));
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  const known = machines.value?.find(({ id, online }) => id === link.machineId && online);

  const pairing = useAction(
    async () => {
      setBusy(true);
      setProblem(undefined);
      await pair(link, label.trim());
      // This replaces the history entry that holds the secret.
      go(HOME_URL);
    },
    (error) => {
      setProblem(messageOf(error));
      setBusy(false);
    },
  );
  const submit = (event: Event): void => {
    event.preventDefault();
    pairing.run();
  };

  if (known && !busy) {
    return (
      <>
        <h1>Already paired with {known.name}</h1>
        <a class="button primary" href={HOME_URL} onClick={followLink}>
          Show its sessions
        </a>
      </>
    );
  }
  return (
    <>
      <h1>Pair with your computer</h1>
      <p class="muted">This device will be able to use its terminals and read its files.</p>
      <form class="stack" onSubmit={submit}>
        <label class="label">
          Name of this device
          <input
            class="field"
            required
            maxLength={limits.LABEL_CHARS}
            value={label}
            onInput={(event) => setLabel(event.currentTarget.value)}
          />
        </label>
        <button class="button primary" disabled={pairing.busy}>
          {busy ? "Pairing…" : "Pair"}
        </button>
      </form>
      <p class="error" role="alert">
        {problem}
      </p>
      {problem && (
        <button class="button quiet" onClick={onGiveUp}>
          Use another link
        </button>
      )}
      <p class="footnote">
        <Icon name="lock" size={14} /> Encrypted end to end, through {location.host}
      </p>
    </>
  );
}
