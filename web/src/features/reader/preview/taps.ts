/** Opens the localhost addresses in a conversation or a document, which would lead to the phone's own. */

import { loopbackUrl } from "../../../protocol/loopback";

/** Calls `open` for a tap on such a link, or on code that is nothing but such an address. */
export function catchLoopbackTaps(open: (url: URL) => void, signal: AbortSignal): void {
  const onClick = (event: MouseEvent): void => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const target = event.target as Element;
    const link = target.closest<HTMLAnchorElement>('a[target="_blank"]');
    const code = getSelection()?.isCollapsed !== false && target.closest(":not(pre) > code");
    const url = loopbackUrl(link?.href ?? (code ? code.textContent : ""));
    if (!url || target.closest("button, dialog")) return;
    event.preventDefault();
    open(url);
  };
  addEventListener("click", onClick, { signal });
}
