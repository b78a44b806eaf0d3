/** The keys of a hardware keyboard that the app handles in place of xterm.js. */

import type { Screen } from "../../model/terminal/screen";

/** What those keys do, besides typing. */
export interface KeyActions {
  scrollPages(count: number): void;
  selectAll(): void;
}

/** The code of a key that an input method is handling. */
const IME_KEY = 229;

/** Installs the handler, which lasts as long as the screen. */
export function handleKeys({ terminal, keys }: Screen, actions: KeyActions): void {
  terminal.attachCustomKeyEventHandler((event) => {
    const { type, key, shiftKey, altKey, ctrlKey, metaKey } = event;
    if (type !== "keydown" || event.isComposing || event.keyCode === IME_KEY) return true;
    const enter = key === "Enter" && !metaKey && keys.enter(event);
    if (enter) terminal.input(enter);
    else if (shiftKey && key === "PageUp") actions.scrollPages(-1);
    else if (shiftKey && key === "PageDown") actions.scrollPages(1);
    else if (metaKey && key === "a" && !shiftKey && !altKey && !ctrlKey) actions.selectAll();
    else return true;
    event.preventDefault();
    return false;
  });
}
