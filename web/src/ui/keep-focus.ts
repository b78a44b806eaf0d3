/** Keeps a phone's keyboard open while the user presses a button. */

/** For `onMouseDown`. The press would otherwise move the focus, which closes the keyboard. */
export const keepFocus = (event: Event): void => event.preventDefault();
