/** Rows of files. Only those near the view are drawn, however many there are. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "../../../ui/Icon";
import { LiteralInput } from "../../../ui/LiteralInput";
import { printable } from "../../../model/paths/names";
import { DirectoryLabel } from "../page-parts";
import { useRowsInView } from "../../../ui/viewers/hooks";
import "./lists.css";

interface Props<T> {
  items: T[];
  renderItem: (item: T) => JSX.Element;
  rowHeight?: number;
  onNearEnd?: () => void;
}

/** A scrolling list of rows of one height. */
export function List<T>({ items, renderItem, rowHeight = 52, onNearEnd }: Props<T>): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const { from, to } = useRowsInView(scroller, rowHeight, items.length);
  useEffect(() => void (to + 100 > items.length && onNearEnd?.()), [to, items]);
  return (
    <div ref={scroller} class="file-list">
      <ul style={{ height: items.length * rowHeight, paddingTop: from * rowHeight }}>
        {items.slice(from, to).map((item, index) => (
          <li key={from + index} style={{ height: rowHeight }}>
            {renderItem(item)}
          </li>
        ))}
      </ul>
    </div>
  );
}

interface RowProps {
  icon: IconName;
  name: string;
  directory?: string;
  onClick: () => void;
  /** A fact at the end of the row. */
  children?: ComponentChildren;
}

/** A row that opens a file or a directory. */
export function FileRow({ icon, name, directory, onClick, children }: RowProps): JSX.Element {
  return (
    <button type="button" class={`row file-row ${icon}`} onClick={onClick}>
      <Icon name={icon} />
      <span class="grow">
        <span class="clip">{printable(name)}</span>
        {directory && <DirectoryLabel path={directory} />}
      </span>
      <span class="small muted">{children}</span>
    </button>
  );
}

interface ChipProps {
  label: string;
  pressed?: boolean;
  onChange: (pressed: boolean) => void;
}

/** An option of a search. It goes in an element of the class `chips`. */
export function Chip({ label, pressed, onChange }: ChipProps): JSX.Element {
  return (
    <button type="button" aria-pressed={pressed} onClick={() => onChange(!pressed)}>
      <span>{label}</span>
    </button>
  );
}

interface FieldProps {
  label: string;
  value: string;
  onInput: (value: string) => void;
}

/** A search field. Escape clears it. */
export function NameField({ label, value, onInput }: FieldProps): JSX.Element {
  return (
    <label class="name-field">
      <Icon name="search" size={18} />
      <LiteralInput
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onText={onInput}
        onKeyDown={(event) =>
          event.key === "Escape" && value && (event.preventDefault(), onInput(""))
        }
      />
    </label>
  );
}
