/** Turns what a soft keyboard does to a text field into keys. Needs no DOM. */

const BACKSPACE = "\x7f";

/**
 * The keys that turn `before` into `after` at a prompt. Suggestions and dictation rewrite text that
 * they have already entered, so events can't be trusted to carry only what is new; the field can.
 */
export function keysBetween(before: string, after: string): string {
  const [old, now] = [[...before], [...after]];
  let same = 0;
  while (same < old.length && old[same] === now[same]) same++;
  return BACKSPACE.repeat(old.length - same) + now.slice(same).join("").replaceAll("\n", "\r");
}

/** Undoes smart punctuation, which would break a command's quotes and `--flags`. */
export function straighten(text: string): string {
  return text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replaceAll("—", "--");
}

interface Field {
  selectionEnd: number;
  setRangeText(text: string, start: number, end: number, mode: "end"): void;
}

/** Straightens what `event` has just typed. What is pasted or composed was meant, and is kept. */
export function straightenTyped(field: Field, { inputType, data, isComposing }: InputEvent): void {
  if (isComposing || !data || !/^insert(Replacement)?Text$/.test(inputType)) return;
  const [straight, end] = [straighten(data), field.selectionEnd];
  if (straight !== data) field.setRangeText(straight, end - data.length, end, "end");
}
