/** The parts that the reader's pages share. */

import { type ComponentChildren, type JSX, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Reader } from ".";
import { StatusLabel } from "../../ui/Status";
import { Icon, type IconName } from "../../ui/Icon";
import { WireError, messageOf } from "../../protocol/errors";
import { formatSize, visible } from "../../model/paths/names";
import { readerTextSize, readerWrap } from "../../platform/storage/preferences";

const TEXT_SIZES = { least: 9, most: 24 };

interface PageState {
  reader: Reader;
  /** Another page lies over this one. */
  covered: boolean;
  first: boolean;
}

export const PageContext = createContext<PageState | undefined>(undefined);

export function usePage(): PageState {
  const page = useContext(PageContext);
  if (!page) throw new Error("A page was drawn outside the reader.");
  return page;
}

type Parent<Props = unknown> = Props & { children?: ComponentChildren };

export function Header(props: Parent<{ title: string; place?: string }>): JSX.Element {
  const { reader, first } = usePage();
  return (
    <>
      <div class="bar reader-header">
        <Tool icon="back" label="Back" onClick={() => reader.pages.back()} />
        <div class="grow">
          <h2 class="clip">{visible(props.title)}</h2>
          {props.place && <Place path={props.place} />}
        </div>
        {props.children}
        {!first && (
          <Tool icon="close" label="Close the reader" onClick={() => reader.pages.close()} />
        )}
      </div>
      {reader.covering.value && <CoveredNews reader={reader} />}
    </>
  );
}

/** What the session's page would be saying, if it could be seen. */
function CoveredNews({ reader }: { reader: Reader }): JSX.Element | null {
  const { machine, news, pages } = reader;
  if (!machine.online) {
    return (
      <div class="reader-notice">
        <StatusLabel machine={machine} />
      </div>
    );
  }
  if (!news) return null;
  return (
    <Notice text={news}>
      <Action onClick={() => pages.close()}>Terminal</Action>
    </Notice>
  );
}

/** A directory. If it doesn't fit, its end is what shows. */
export function Place({ path }: { path: string }): JSX.Element {
  const shown = useContext(PageContext)?.reader.shorten(path) ?? path;
  return (
    <span class="reader-place clip">
      <bdi dir="ltr">{visible(shown)}</bdi>
    </span>
  );
}

interface ToolProps {
  icon: IconName;
  label: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
}

export function Tool({ icon, label, pressed, disabled, onClick }: ToolProps): JSX.Element {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      data-back={icon === "back" || undefined}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}

export function Toolbar({ children }: Parent): JSX.Element {
  return <div class="reader-toolbar">{children}</div>;
}

export function WrapTool(): JSX.Element {
  const toggle = (): void => void (readerWrap.value = !readerWrap.value);
  return <Tool icon="wrap" label="Wrap lines" pressed={readerWrap.value} onClick={toggle} />;
}

export function SizeTools(): JSX.Element {
  const { least, most } = TEXT_SIZES;
  const size = readerTextSize.value;
  return (
    <>
      <Tool
        icon="smaller"
        label="Smaller text"
        disabled={size <= least}
        onClick={() => readerTextSize.value--}
      />
      <Tool
        icon="larger"
        label="Larger text"
        disabled={size >= most}
        onClick={() => readerTextSize.value++}
      />
    </>
  );
}

/** A line under the header, with the buttons that answer it. */
export function Notice(props: Parent<{ text: string; failed?: boolean }>): JSX.Element {
  return (
    <div class={`reader-notice ${props.failed ? "failed" : ""}`}>
      <p class="grow" role={props.failed ? "alert" : "status"}>
        {props.text}
      </p>
      {props.children}
    </div>
  );
}

export function Action({ onClick, children }: Parent<{ onClick: () => unknown }>): JSX.Element {
  return (
    <button class="button quiet" onClick={onClick}>
      {children}
    </button>
  );
}

export function Progress(props: {
  received: number;
  size: number;
  onCancel: () => void;
}): JSX.Element {
  const { received, size, onCancel } = props;
  return (
    <div class="reader-notice">
      <label class="grow reader-progress">
        {formatSize(received)} of {formatSize(Math.max(size, received))}
        <progress value={received} max={Math.max(size, received, 1)} />
      </label>
      <Action onClick={onCancel}>Cancel</Action>
    </div>
  );
}

export function Blank(
  props: Parent<{ icon: IconName; title: string; text?: string }>,
): JSX.Element {
  return (
    <div class="empty">
      <Icon name={props.icon} size={36} />
      <h3>{props.title}</h3>
      {props.text && <p>{props.text}</p>}
      {props.children}
    </div>
  );
}

export function Waiting(): JSX.Element {
  return (
    <div class="empty reader-waiting">
      <span class="spinner" role="progressbar" aria-label="Loading" />
    </div>
  );
}

const REFUSALS: Record<string, string> = {
  not_found: "Not found",
  denied: "No permission",
  bad_path: "Not a usable path",
  busy: "The machine is busy",
  unsupported: "This can't be shown",
};

export function Refusal({ error, onRetry }: { error: unknown; onRetry: () => void }): JSX.Element {
  const code = error instanceof WireError ? error.code : "";
  return (
    <div class="reader-refusal" role="alert">
      <Blank
        icon={code === "denied" ? "lock" : "alert"}
        title={REFUSALS[code] ?? "That didn't work"}
        text={messageOf(error)}
      >
        <button class="button" onClick={onRetry}>
          Try again
        </button>
      </Blank>
    </div>
  );
}
