/** A field for commands, paths, links and searches, which a phone's keyboard must not correct. */

import type { InputHTMLAttributes, JSX, Ref } from "preact";
import { straightenTyped } from "./punctuation";

type Props = Omit<InputHTMLAttributes<HTMLInputElement>, "onInput" | "ref"> & {
  inputRef?: Ref<HTMLInputElement>;
  onText: (text: string) => void;
};

/** An `<input>` without autocorrect, capitals or smart punctuation. */
export function LiteralInput({ inputRef, onText, ...attributes }: Props): JSX.Element {
  return (
    <input
      ref={inputRef}
      class="field"
      autocapitalize="off"
      autocomplete="off"
      // In lower case Preact would set the element's boolean property, for which "off" is true.
      autoCorrect="off"
      spellcheck={false}
      {...attributes}
      onInput={(event) => {
        straightenTyped(event.currentTarget, event);
        onText(event.currentTarget.value);
      }}
    />
  );
}
