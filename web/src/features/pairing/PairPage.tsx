/** Pairing: getting a link by camera or by paste, then using it on a tap. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { BackLink } from "../../ui/BackLink";
import { SETTINGS_URL, followLink } from "../../platform/routes";
import { machines, storageProblem } from "../../client/machines";
import { Icon } from "../../ui/Icon";
import { LiteralInput } from "../../ui/LiteralInput";
import { Logo } from "../../ui/Logo";
import { Sheet } from "../../ui/Sheet";
import { lazy } from "../../ui/lazy";
import { messageOf } from "../../protocol/errors";
import type { LinkPart } from "../../protocol/link";
import "./pairing.css";

const Scanner = lazy(async () => (await import("./Scanner")).Scanner);
const linkCode = (): Promise<typeof import("./UseLink")> => import("./UseLink");
const UseLink = lazy(async () => (await linkCode()).UseLink);

interface ParsedLink {
  link?: LinkPart[];
  warning?: string;
  problem?: string;
}

/** The pairing page. `link` is set if the app was opened at a pairing link. */
export function PairPage({ link: opened }: { link?: string }): JSX.Element {
  const [parsed, setParsed] = useState<ParsedLink | undefined>(opened ? undefined : {});
  const read = (text: string): void => void parse(text).then(setParsed);
  useEffect(() => void (opened && read(opened)), []);
  const { link, warning, problem } = parsed ?? {};
  const first = machines.value?.length === 0;
  return (
    <div class="page pairing">
      <div class="bar">
        {!first && <BackLink />}
        {first && parsed && !link && (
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
          <UseLink link={link} warning={warning} onGiveUp={() => setParsed({})} />
        ) : (
          parsed && <GetLink first={first} problem={problem} onText={read} />
        )}
      </div>
    </div>
  );
}

async function parse(text: string): Promise<ParsedLink> {
  const code = await linkCode().catch(() => undefined);
  if (!code) return { problem: "This part of the app could not be loaded. Reload the page." };
  return code.readLink(text).then(
    (link) => ({ link, warning: code.otherAppWarning(text) }),
    (error: unknown) => ({ problem: messageOf(error) }),
  );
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
