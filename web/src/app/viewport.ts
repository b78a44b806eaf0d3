/** Keeps the app inside the part of the page that the keyboard leaves visible. */

/** The browser's own bars move the viewport by less than this. */
const KEYBOARD_AT_LEAST = 120;

export function followViewport(): void {
  const root = document.documentElement;
  const update = (): void => {
    // A page that is zoomed in should be magnified, not laid out again.
    const viewport = visualViewport && visualViewport.scale < 1.01 ? visualViewport : undefined;
    const height = viewport?.height ?? root.clientHeight;
    root.style.setProperty("--layout-height", `${root.clientHeight}px`);
    root.style.setProperty("--viewport-height", `${height}px`);
    root.style.setProperty("--viewport-top", `${viewport?.offsetTop ?? 0}px`);
    root.classList.toggle("keyboard-up", root.clientHeight - height > KEYBOARD_AT_LEAST);
  };
  visualViewport?.addEventListener("resize", update);
  visualViewport?.addEventListener("scroll", update);
  update();
}
