/** Keeps the app inside the part of the page that the keyboard leaves visible. */

/** In pixels. The browser's own bars shrink the viewport by less than a keyboard does. */
const KEYBOARD_AT_LEAST = 120;
/** How long the keyboard of iOS takes to finish moving. */
const SETTLED_MS = 300;

/**
 * Keeps the `--viewport-*` and `--layout-height` properties and the `keyboard-up` class current.
 */
export function followViewport(): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  // After the keyboard closes or an app switch, iOS can give old values and no further event.
  const updateUntilSettled = (): void => {
    update();
    requestAnimationFrame(update);
    clearTimeout(timer);
    timer = setTimeout(update, SETTLED_MS);
  };
  visualViewport?.addEventListener("resize", updateUntilSettled);
  visualViewport?.addEventListener("scroll", updateUntilSettled);
  addEventListener("focusout", updateUntilSettled);
  addEventListener("pageshow", updateUntilSettled);
  document.addEventListener("visibilitychange", updateUntilSettled);
  update();
}

function update(): void {
  const root = document.documentElement;
  // A page that is zoomed in should be magnified, not laid out again.
  const viewport = visualViewport && visualViewport.scale < 1.01 ? visualViewport : undefined;
  const height = viewport?.height ?? root.clientHeight;
  root.style.setProperty("--layout-height", `${root.clientHeight}px`);
  root.style.setProperty("--viewport-height", `${height}px`);
  root.style.setProperty("--viewport-top", `${viewport?.offsetTop ?? 0}px`);
  root.classList.toggle("keyboard-up", root.clientHeight - height > KEYBOARD_AT_LEAST);
}
