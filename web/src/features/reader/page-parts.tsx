/** The parts that the pages of the reader share: their context, header and error state. */

import { type ComponentChildren, type JSX, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Reader } from "./reader";
import { StatusLabel } from "../../ui/Status";
import { WireError, messageOf } from "../../protocol/errors";
import { formatSize, printable } from "../../model/paths/names";
import { Banner, EmptyState, TextButton, ToolButton } from "../../ui/viewers/controls";
import "./reader.css";

interface PageContextValue {
  reader: Reader;
  /** Another page lies over this one. */
  covered: boolean;
  /** This page is the bottom one. */
  first: boolean;
}

/** Given to each page by `OpenPages`. */
export const PageContext = createContext<PageContextValue | undefined>(undefined);

/** The reader, and where this page is in its stack. */
export function usePage(): PageContextValue {
  const page = useContext(PageContext);
  if (!page) throw new Error("A page was drawn outside the reader.");
  return page;
}

type Parent<Props = unknown> = Props & { children?: ComponentChildren };

/** A page's title bar. Its children are further buttons. */
export function Header(props: Parent<{ title: string; directory?: string }>): JSX.Element {
  const { reader, first } = usePage();
  return (
    <>
      <div class="bar reader-header">
        <ToolButton icon="back" label="Back" onClick={() => reader.pages.back()} />
        <div class="grow">
          <h2 class="clip">{printable(props.title)}</h2>
          {props.directory && <DirectoryLabel path={props.directory} />}
        </div>
        {props.children}
        {!first && (
          <ToolButton icon="close" label="Close the reader" onClick={() => reader.pages.close()} />
        )}
      </div>
      {reader.covering.value && <SessionBanner reader={reader} />}
    </>
  );
}

/** Says that the machine is offline or the session waits, since the session's page is hidden. */
function SessionBanner({ reader }: { reader: Reader }): JSX.Element | null {
  const { newWaitReason, pages } = reader;
  const { machine } = reader.session;
  if (!machine.online) {
    return (
      <div class="banner">
        <StatusLabel machine={machine} />
      </div>
    );
  }
  if (!newWaitReason) return null;
  return (
    <Banner text={newWaitReason}>
      <TextButton onClick={() => pages.close()}>Terminal</TextButton>
    </Banner>
  );
}

/** A directory's path. If it doesn't fit, its start is cut off. */
export function DirectoryLabel({ path }: { path: string }): JSX.Element {
  const shown = useContext(PageContext)?.reader.shorten(path) ?? path;
  return (
    <span class="directory-label clip">
      <bdi dir="ltr">{printable(shown)}</bdi>
    </span>
  );
}

/** How much of a file has arrived, with a button to cancel. */
export function TransferProgress(props: {
  received: number;
  size: number;
  onCancel: () => void;
}): JSX.Element {
  const { received, size, onCancel } = props;
  return (
    <div class="banner">
      <label class="grow reader-progress">
        {formatSize(received)} of {formatSize(Math.max(size, received))}
        <progress class="thin" value={received} max={Math.max(size, received, 1)} />
      </label>
      <TextButton onClick={onCancel}>Cancel</TextButton>
    </div>
  );
}

const ERROR_TITLES: Record<string, string> = {
  not_found: "Not found",
  denied: "No permission",
  bad_path: "Not a usable path",
  busy: "The machine is busy",
  unsupported: "This can't be shown",
};

/** Says why a request failed, with a button to try again. */
export function ErrorState({
  error,
  onRetry,
  title,
}: {
  error: unknown;
  onRetry: () => void;
  /** In place of the one that the error's code has. */
  title?: string;
}): JSX.Element {
  const code = error instanceof WireError ? error.code : "";
  return (
    <div class="reader-error" role="alert">
      <EmptyState
        icon={code === "denied" ? "lock" : "alert"}
        title={title ?? ERROR_TITLES[code] ?? "That didn't work"}
        text={messageOf(error)}
      >
        <button class="button" onClick={onRetry}>
          Try again
        </button>
      </EmptyState>
    </div>
  );
}
