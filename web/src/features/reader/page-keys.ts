/** Makes the keyboard work on what a page shows, before the user has clicked on it. */

const SCROLL_KEY = /^(?:Arrow\w+|Page\w+|Home|End| )$/;

/** For a key that was pressed in a page: scrolls the page's content, or selects all of it. */
export function passKeyToContent(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  const selectsAll = event.key === "a" && (event.ctrlKey || event.metaKey);
  const scrolls = SCROLL_KEY.test(event.key) && !(event.key === " " && target.closest("button"));
  const hasOwnKeys = target.closest(
    'input, textarea, select, video, audio, [contenteditable="true"]',
  );
  if (hasOwnKeys || !event.isTrusted || !(selectsAll || scrolls)) return;

  const focusable = target.closest(".reader-page")?.querySelectorAll<HTMLElement>('[tabindex="0"]');
  const content = [...(focusable ?? [])].find((element) => !element.closest("[inert]"));
  if (!content) return;
  // The browser then scrolls what has the focus.
  const hadFocus = content.contains(target);
  if (!hadFocus) content.focus({ preventScroll: true });
  if (!selectsAll) return;

  event.preventDefault();
  // An editor selects its text itself, since it draws only a part of it.
  const isLeftToUs = hadFocus || content.dispatchEvent(new KeyboardEvent(event.type, event));
  if (isLeftToUs) getSelection()?.selectAllChildren(content);
}
