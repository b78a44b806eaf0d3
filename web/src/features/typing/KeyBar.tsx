/** The keys that a phone's keyboard lacks or hides. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "../../ui/Icon";
import { useAction } from "../../ui/second-tap";
import { toast } from "../../ui/toast";
import type { Keyboard } from "./keyboard";
import type { CursorKey, Modifier } from "./keys";
import { keepFocus } from "../../ui/keep-focus";
import "./typing.css";

const ARROWS: [string, IconName, CursorKey][] = [
  ["Up", "up", "A"],
  ["Down", "down", "B"],
  ["Left", "left", "D"],
  ["Right", "right", "C"],
];
const SYMBOLS = [..."/-|~:_*$&`\\'\"<>{}[]#!=;^"];
const REPEAT_MS = { first: 400, next: 60 };

/** The row of keys above the message box, which scrolls sideways. */
export function KeyBar({ keyboard }: { keyboard: Keyboard }): JSX.Element {
  const sends = (text: string) => () => keyboard.press(text);
  const paste = useAction(
    async () => keyboard.paste(await navigator.clipboard.readText()),
    () => toast("The browser did not allow pasting. Paste into the message box instead."),
  );
  return (
    <div class="key-bar" role="toolbar" aria-label="Keys" onMouseDown={keepFocus}>
      <Key label="Esc" press={sends("\x1b")}>
        esc
      </Key>
      <Key label="Tab" press={sends("\t")}>
        tab
      </Key>
      <Key label="Shift+Tab" press={sends("\x1b[Z")}>
        ⇧tab
      </Key>
      <StickyKey label="Ctrl" modifier="ctrl" keyboard={keyboard} />
      {ARROWS.map(([label, icon, key]) => (
        <Key key={key} label={label} repeats press={() => keyboard.pressCursor(key)}>
          <Icon name={icon} size={18} />
        </Key>
      ))}
      <Key label="Ctrl+C" press={sends("\x03")}>
        ^C
      </Key>
      <StickyKey label="Alt" modifier="alt" keyboard={keyboard} />
      <Key label="New line" press={sends("\x1b\r")}>
        ⇧<Icon name="enter" size={16} />
      </Key>
      <Key label="Paste" press={paste.run}>
        paste
      </Key>
      {SYMBOLS.map((symbol) => (
        <Key key={symbol} label={symbol} press={sends(symbol)}>
          <code>{symbol}</code>
        </Key>
      ))}
      <Key label="Home" press={() => keyboard.pressCursor("H")}>
        home
      </Key>
      <Key label="End" press={() => keyboard.pressCursor("F")}>
        end
      </Key>
      <Key label="Page up" repeats press={sends("\x1b[5~")}>
        pgup
      </Key>
      <Key label="Page down" repeats press={sends("\x1b[6~")}>
        pgdn
      </Key>
    </div>
  );
}

interface KeyProps {
  label: string;
  repeats?: boolean;
  press: () => void;
  children: ComponentChildren;
}

/** Acts on release, so that a finger that scrolls the bar presses nothing. */
function Key({ label, repeats, press, children }: KeyProps): JSX.Element {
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
      aria-label={label}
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
      <span>{children}</span>
    </button>
  );
}

interface StickyProps {
  label: string;
  modifier: Modifier;
  keyboard: Keyboard;
}

function StickyKey({ label, modifier, keyboard }: StickyProps): JSX.Element {
  const state = keyboard.modifiers[modifier].value;
  const press = (): void => keyboard.pressModifier(modifier);
  return (
    <button
      class={`key ${state}`}
      aria-label={label}
      aria-pressed={state !== "off"}
      onClick={press}
    >
      <span>{modifier}</span>
    </button>
  );
}
