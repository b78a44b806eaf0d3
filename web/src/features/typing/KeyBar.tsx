/** The keys that a phone's keyboard lacks or hides. */

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../../ui/Icon";
import { keepFocus } from "../../ui/keep-focus";
import { useAction } from "../../ui/second-tap";
import { toast } from "../../ui/toast";
import { KeyBarSheet } from "./KeyBarSheet";
import { KeyFace } from "./KeyFace";
import { type BarItem, MORE_KEYS, nameOf } from "./bar-items";
import type { Keyboard } from "./keyboard";
import { MODIFIERS, type Modifier } from "./keys";
import { barItems } from "./stored-bar";
import "./key-bar.css";

const REPEAT_MS = { first: 400, next: 60 };
const REPEATING_KEYS = /^(Arrow|Page|Backspace|Delete)/;

/** The user's row of keys, which scrolls sideways, and the panel of more keys that opens above it. */
export function KeyBar({ keyboard }: { keyboard: Keyboard }): JSX.Element {
  const [more, setMore] = useState(false);
  const [editing, setEditing] = useState(false);
  const items = barItems.value;
  // A modifier that was set in the panel must still show once the panel is closed.
  const unseenModifier = MODIFIERS.some(
    (modifier) =>
      keyboard.modifiers[modifier].value !== "off" &&
      !items.some((item) => "action" in item && item.action === modifier),
  );
  return (
    <>
      {more && (
        <div class="more-keys" role="toolbar" aria-label="More keys" onMouseDown={keepFocus}>
          {MORE_KEYS.map((item) => (
            <Item key={nameOf(item)} item={item} keyboard={keyboard} />
          ))}
          <button class="key" aria-label="Edit the key bar" onClick={() => setEditing(true)}>
            <span>
              <Icon name="edit" size={18} />
            </span>
          </button>
        </div>
      )}
      <div class="key-bar" role="toolbar" aria-label="Keys" onMouseDown={keepFocus}>
        <div class="key-row">
          {items.map((item) => (
            <Item key={nameOf(item)} item={item} keyboard={keyboard} raisesKeyboard />
          ))}
        </div>
        <button
          class={more || unseenModifier ? "key once" : "key"}
          aria-label="More keys"
          aria-expanded={more}
          onClick={() => setMore(!more)}
        >
          <span>
            <Icon name="more" size={20} />
          </span>
        </button>
      </div>
      {editing && <KeyBarSheet onClose={() => setEditing(false)} />}
    </>
  );
}

interface ItemProps {
  item: BarItem;
  keyboard: Keyboard;
  /** On the bar a letter usually follows a modifier. In the panel, one of the panel's keys does. */
  raisesKeyboard?: boolean;
}

function Item(props: ItemProps): JSX.Element {
  const { item, keyboard } = props;
  if ("text" in item) return <Key item={item} press={() => enterSnippet(item.text, keyboard)} />;
  if (!("action" in item)) {
    const repeats = REPEATING_KEYS.test(item.key);
    return <Key item={item} repeats={repeats} press={() => keyboard.press(item)} />;
  }
  if (item.action === "paste") return <PasteKey {...props} />;
  return <StickyKey {...props} modifier={item.action} />;
}

/** The text goes where the user is typing: into the message box if that has the focus. */
function enterSnippet(text: string, keyboard: Keyboard): void {
  const field = document.activeElement;
  if (field instanceof HTMLTextAreaElement && field.closest(".compose-box")) {
    field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
    field.dispatchEvent(new InputEvent("input", { inputType: "insertFromPaste" }));
  } else {
    // As a paste it takes no modifier. With Ctrl held, the "m" of "make" would be Enter.
    keyboard.modifiers.take();
    keyboard.paste(text);
  }
}

interface KeyProps {
  item: BarItem;
  repeats?: boolean;
  press: () => void;
}

/** Acts on release, so that a finger that scrolls the bar presses nothing. */
function Key({ item, repeats, press }: KeyProps): JSX.Element {
  const hold = useRef<{ timer?: ReturnType<typeof setTimeout>; repeated?: boolean }>({}).current;
  const release = (): void => clearTimeout(hold.timer);
  const repeat = (): void => {
    hold.repeated = true;
    hold.timer = setTimeout(repeat, REPEAT_MS.next);
    press();
  };
  useEffect(() => release, []);
  return (
    <button
      class="key"
      aria-label={nameOf(item)}
      onPointerDown={() => {
        release();
        hold.repeated = false;
        if (repeats) hold.timer = setTimeout(repeat, REPEAT_MS.first);
      }}
      onPointerUp={release}
      onPointerCancel={release}
      onPointerLeave={release}
      onContextMenu={keepFocus}
      onClick={() => hold.repeated || press()}
    >
      <KeyFace item={item} />
    </button>
  );
}

function PasteKey({ item, keyboard }: ItemProps): JSX.Element {
  const paste = useAction(
    async () => keyboard.paste(await navigator.clipboard.readText()),
    () => toast("The browser did not allow pasting. Paste into the message box instead."),
  );
  return <Key item={item} press={paste.run} />;
}

function StickyKey(props: ItemProps & { modifier: Modifier }): JSX.Element {
  const { item, keyboard, modifier, raisesKeyboard } = props;
  const state = keyboard.modifiers[modifier].value;
  const press = (): void => {
    keyboard.pressModifier(modifier);
    if (raisesKeyboard) keyboard.raise();
  };
  return (
    <button
      class={`key ${state}`}
      aria-label={nameOf(item)}
      aria-pressed={state !== "off"}
      onClick={press}
    >
      <KeyFace item={item} />
    </button>
  );
}
