/** The forms that add a key or a snippet to the key bar. */

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { LiteralInput } from "../../ui/LiteralInput";
import { KeyFace } from "./KeyFace";
import {
  ACTIONS,
  type BarItem,
  MAX_SNIPPET_LENGTH,
  NAMED_KEYS,
  isKey,
  isSnippetText,
  nameOf,
} from "./bar-items";
import { type HeldModifiers, MODIFIERS } from "./keys";

interface Props {
  /** Adds the item, or returns why it can't. */
  onAdd: (item: BarItem) => string | undefined;
}

const CHOICES: BarItem[] = [...[...NAMED_KEYS.keys()].map((key) => ({ key })), ...ACTIONS];

/** A named key or a character, with any modifiers. */
export function NewKey({ onAdd }: Props): JSX.Element {
  const [held, setHeld] = useState<HeldModifiers>({});
  const [choice, setChoice] = useState<BarItem>();
  const [character, setCharacter] = useState("");
  const isAction = choice !== undefined && "action" in choice;
  const submit = (): string | undefined => {
    if (choice) return onAdd(isAction ? choice : { ...choice, ...held });
    if ([...character].length !== 1 || !isKey(character))
      return "Type one character, or choose a key from the list.";
    return onAdd({ key: character, ...held });
  };
  return (
    <Form title="Add a key" onSubmit={submit}>
      <div class="with-button">
        <select
          class="field"
          aria-label="Key"
          value={choice ? nameOf(choice) : ""}
          onChange={({ currentTarget }) =>
            setChoice(CHOICES.find((item) => nameOf(item) === currentTarget.value))
          }
        >
          <option value="">A character</option>
          {CHOICES.map(nameOf).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        {!choice && (
          <LiteralInput
            aria-label="Character"
            placeholder="Such as r"
            value={character}
            onText={setCharacter}
          />
        )}
      </div>
      <div class="modifier-choice">
        {MODIFIERS.map((modifier) => (
          <button
            key={modifier}
            type="button"
            class={held[modifier] ? "key locked" : "key"}
            aria-label={`With ${nameOf({ action: modifier })}`}
            aria-pressed={held[modifier] === true}
            disabled={isAction}
            onClick={() => setHeld({ ...held, [modifier]: !held[modifier] })}
          >
            <KeyFace item={{ action: modifier }} />
          </button>
        ))}
        <button class="button" aria-label="Add the key">
          Add
        </button>
      </div>
    </Form>
  );
}

/** One line of text. Spaces at its ends are kept, since an argument may follow it. */
export function NewSnippet({ onAdd }: Props): JSX.Element {
  const [text, setText] = useState("");
  const submit = (): string | undefined => {
    if (!text.trim()) return "Type the snippet’s text first.";
    if (!isSnippetText(text)) {
      return `A snippet is one line of up to ${MAX_SNIPPET_LENGTH} characters, without tabs or other control characters.`;
    }
    const refusal = onAdd({ text });
    if (!refusal) setText("");
    return refusal;
  };
  return (
    <Form title="Add a snippet" onSubmit={submit}>
      <div class="with-button">
        <LiteralInput
          aria-label="Snippet"
          placeholder="Text, entered without Enter"
          value={text}
          onText={setText}
        />
        <button class="button" aria-label="Add the snippet">
          Add
        </button>
      </div>
    </Form>
  );
}

interface FormProps {
  title: string;
  /** Returns what is wrong, if anything. */
  onSubmit: () => string | undefined;
  children: ComponentChildren;
}

function Form({ title, onSubmit, children }: FormProps): JSX.Element {
  const [problem, setProblem] = useState<string>();
  const submit = (event: Event): void => {
    event.preventDefault();
    setProblem(onSubmit());
  };
  return (
    <form aria-label={title} onSubmit={submit} onInput={() => setProblem(undefined)}>
      <h3 class="label">{title}</h3>
      {children}
      {problem && (
        <p class="error" role="alert">
          {problem}
        </p>
      )}
    </form>
  );
}
