/** Undoes smart punctuation, which would break a command's quotes and `--flags`. */

interface Field {
  selectionEnd: number | null;
  setRangeText(text: string, start: number, end: number, mode: "end"): void;
}

/** Replaces curly quotes with straight ones, and a long dash with `--`. */
export function straighten(text: string): string {
  return text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replaceAll("—", "--");
}

/** Straightens what `event` has just typed. What is pasted or composed was meant, and is kept. */
export function straightenTyped(field: Field, { inputType, data, isComposing }: InputEvent): void {
  if (isComposing || !data || !/^insert(Replacement)?Text$/.test(inputType)) return;
  const [straight, end] = [straighten(data), field.selectionEnd];
  if (straight !== data && end !== null)
    field.setRangeText(straight, end - data.length, end, "end");
}
