/** All of one row of a table. */

import type { JSX } from "preact";
import { Sheet } from "../../Sheet";
import { useCloseOnBack } from "../close-on-back";

const MAX_CELLS = 5000;

interface Props {
  /** Counted from 1. */
  number: number;
  header: string[];
  cells: string[];
  onClose: () => void;
}

/** Each cell under the name of its column. */
export function RowSheet({ number, header, cells, onClose }: Props): JSX.Element {
  useCloseOnBack(onClose);
  return (
    <Sheet title={`Row ${number}`} onClose={onClose}>
      <dl class="table-record">
        {cells.slice(0, MAX_CELLS).map((cell, column) => (
          <div>
            <dt class="small muted">{header[column] || `Column ${column + 1}`}</dt>
            <dd>{cell}</dd>
          </div>
        ))}
      </dl>
      {cells.length === 0 && <p class="muted">This is a blank line.</p>}
      {cells.length > MAX_CELLS && <p class="muted">Only the first {MAX_CELLS} cells are shown.</p>}
    </Sheet>
  );
}
