/** The reader's page for a web server on the machine. */

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { typedAddress } from "../../../model/preview/address";
import { Server } from "../../../model/preview/server";
import { pathOf } from "../../../protocol/loopback";
import { LiteralInput } from "../../../ui/LiteralInput";
import { toast } from "../../../ui/toast";
import { EmptyState } from "../../../ui/viewers/controls";
import { Header, usePage } from "../page-parts";
import type { PreviewPageEntry } from "../page-stack";
import { PreviewView } from "./PreviewView";

/** Keeps `page.url` at the previewed page's address, so that a reload of the app returns there. */
export function PreviewPage({ page }: { page: PreviewPageEntry }): JSX.Element {
  const { reader } = usePage();
  const { machine } = reader.session;
  const [url, setUrl] = useState(() => new URL(page.url));
  const [title, setTitle] = useState("");
  const server = useMemo(() => new Server(machine, url), [url]);
  const refusal =
    reader.supports("forward") === false
      ? `Upgrade Transom on ${machine.name} to see its web servers here.`
      : url.protocol === "https:" && "A preview speaks plain HTTP. Start the server without HTTPS.";
  if (refusal) {
    return (
      <>
        <Header title="Preview" />
        <EmptyState icon="alert" title={`Can't show ${url.host}`} text={refusal} />
      </>
    );
  }
  const onLocation = (path: string, named: string): void => {
    page.url = server.base + path;
    reader.pages.save();
    setTitle(named);
  };
  const addressLine = (path: string, load: (path?: string) => void): JSX.Element => (
    <AddressLine
      url={server.base + path}
      onGo={(to) => {
        if (to.origin !== server.base) setUrl(to);
        else load(pathOf(to) === path ? undefined : pathOf(to));
      }}
    />
  );
  return (
    <>
      <Header title={title ? `Preview: ${title}` : "Preview"} />
      <PreviewView
        key={server}
        site={server}
        path={pathOf(url)}
        middle={addressLine}
        onLocation={onLocation}
      />
    </>
  );
}

function AddressLine({ url, onGo }: { url: string; onGo: (url: URL) => void }): JSX.Element {
  const [typed, setTyped] = useState<string>();
  const shown = typed ?? url.replace("http://", "");
  const submit = (event: JSX.TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const target = typedAddress(shown, url);
    if (!target) return toast("Type a path, a port, or an address such as localhost:3000/about.");
    setTyped(undefined);
    event.currentTarget.querySelector("input")?.blur();
    onGo(target);
  };
  return (
    <form class="preview-address" onSubmit={submit}>
      <LiteralInput
        aria-label="Address"
        inputMode="url"
        enterKeyHint="go"
        value={shown}
        onText={setTyped}
        onBlur={() => setTyped(undefined)}
      />
    </form>
  );
}
