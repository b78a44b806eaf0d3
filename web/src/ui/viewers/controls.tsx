/** The toolbar, banners and placeholders that all viewers share. */

import type { ComponentChildren, JSX } from "preact";
import { readerTextSize, readerWrap } from "../../platform/storage/preferences";
import { Icon, type IconName } from "../Icon";
import "./controls.css";

const TEXT_SIZES = { least: 9, most: 24 };

type Parent<Props = unknown> = Props & { children?: ComponentChildren };

/** For the `style` of a viewer's element: sets `--viewer-text-size` to the size that was chosen. */
export function textSizeStyle(): JSX.CSSProperties {
  return { "--viewer-text-size": `${readerTextSize.value}px` };
}

interface ToolProps {
  icon: IconName;
  label: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
}

/** A button that shows only an icon. */
export function ToolButton({ icon, label, pressed, disabled, onClick }: ToolProps): JSX.Element {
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

/** The row of buttons under a viewer. */
export function Toolbar({ children }: Parent): JSX.Element {
  return <div class="viewer-toolbar">{children}</div>;
}

/** Switches line wrapping for all viewers. */
export function WrapButton(): JSX.Element {
  const toggle = (): void => void (readerWrap.value = !readerWrap.value);
  return <ToolButton icon="wrap" label="Wrap lines" pressed={readerWrap.value} onClick={toggle} />;
}

/** Change the text size of all viewers. */
export function TextSizeButtons(): JSX.Element {
  const { least, most } = TEXT_SIZES;
  const size = readerTextSize.value;
  return (
    <>
      <ToolButton
        icon="smaller"
        label="Smaller text"
        disabled={size <= least}
        onClick={() => readerTextSize.value--}
      />
      <ToolButton
        icon="larger"
        label="Larger text"
        disabled={size >= most}
        onClick={() => readerTextSize.value++}
      />
    </>
  );
}

/** A message above the content. Its children are the buttons that answer it. */
export function Banner(props: Parent<{ text: string; failed?: boolean }>): JSX.Element {
  return (
    <div class={`banner ${props.failed ? "failed" : ""}`}>
      <p class="grow" role={props.failed ? "alert" : "status"}>
        {props.text}
      </p>
      {props.children}
    </div>
  );
}

/** A button without a background, for a toolbar or a banner. */
export function TextButton({ onClick, children }: Parent<{ onClick: () => unknown }>): JSX.Element {
  return (
    <button class="button quiet" onClick={onClick}>
      {children}
    </button>
  );
}

/** Explains why there is no content. */
export function EmptyState(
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

/** A spinner that appears only if the wait is long enough to notice. */
export function Loading(): JSX.Element {
  return (
    <div class="empty delayed">
      <span class="spinner" role="progressbar" aria-label="Loading" />
    </div>
  );
}
