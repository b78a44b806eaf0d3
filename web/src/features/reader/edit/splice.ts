/** The one replacement that turns a text or a byte string into another. */

/** Replace `remove` items at `offset` with the items of the new one from `offset` to `end`. */
export interface Splice {
  offset: number;
  remove: number;
  end: number;
}

/** Leaves out all that the two begin and end with. */
export function spliceBetween<T>(before: ArrayLike<T>, after: ArrayLike<T>): Splice {
  const shorter = Math.min(before.length, after.length);
  let [offset, kept] = [0, 0];
  while (offset < shorter && before[offset] === after[offset]) offset++;
  const isKept = (): boolean => before[before.length - 1 - kept] === after[after.length - 1 - kept];
  while (offset + kept < shorter && isKept()) kept++;
  return { offset, remove: before.length - offset - kept, end: after.length - kept };
}
