/** Rows of files. Only those near the view are drawn, however many there are. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "../../../ui/Icon";
import { LiteralInput } from "../../../ui/LiteralInput";
import { visible } from "../../../model/paths/names";
import { Place } from "../page-parts";
import { useRowsInView } from "../../../ui/viewers/hooks";
import "../reader.css";
import "./lists.css";

const ROW_HEIGHT = 52;

interface Props<T> {
  items: T[];
  draw: (item: T) => JSX.Element;
  onNearEnd?: () => void;
}

export function List<T>({ items, draw, onNearEnd }: Props<T>): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const { from, to } = useRowsInView(scroller, ROW_HEIGHT, items.length);
  useEffect(() => void (to + 100 > items.length && onNearEnd?.()), [to, items]);
  return (
    <div ref={scroller} class="file-list">
      <ul style={{ height: items.length * ROW_HEIGHT, paddingTop: from * ROW_HEIGHT }}>
        {items.slice(from, to).map((item, index) => (
          <li key={from + index} style={{ height: ROW_HEIGHT }}>
            {draw(item)}
          </li>
        ))}
      </ul>
    </div>
  );
}

interface RowProps {
  icon: IconName;
  name: string;
  place?: string;
  onClick: () => void;
  /** A fact at the end of the row. */
  children?: ComponentChildren;
}

export function FileRow({ icon, name, place, onClick, children }: RowProps): JSX.Element {
  return (
    <button type="button" class={`row file-row ${icon}`} onClick={onClick}>
      <Icon name={icon} />
      <span class="grow">
        <span class="clip">{visible(name)}</span>
        {place && <Place path={place} />}
      </span>
      <span class="small muted">{children}</span>
    </button>
  );
}

interface FieldProps {
  label: string;
  value: string;
  onInput: (value: string) => void;
}

export function NameField({ label, value, onInput }: FieldProps): JSX.Element {
  return (
    <label class="name-field">
      <Icon name="search" size={18} />
      <LiteralInput
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={64}
        value={value}
        onText={onInput}
        onKeyDown={(event) =>
          event.key === "Escape" && value && (event.preventDefault(), onInput(""))
        }
      />
    </label>
  );
}
