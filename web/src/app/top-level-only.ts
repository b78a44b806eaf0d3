/**
 * Keeps other sites' pages away from the app. A relay does that with headers, but a static host
 * sends none, and a page's own content security policy can't forbid frames.
 *
 * This module must be the app's first import: when it throws, no other module runs.
 */

if (top !== self) {
  // A page that framed the app could lay its own over it, and trick a person into a tap.
  document.body.textContent = "Transom does not run inside another page. Open it in its own tab.";
  throw new Error("Transom does not run in a frame.");
}

// A page that opened this tab could otherwise replace the app with a look-alike at any time.
window.opener = null;

export {};
