/** Draws the warnings that wait to be acknowledged. */

import { useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { acknowledge, notices, showNotice } from "../ui/notices";
import { writeFailed } from "../platform/storage/local";

/** The strip above every page. It also adds the warning that storage is failing. */
export function Notices(): JSX.Element {
  useSignalEffect(warnOfStorage);
  return (
    <div class="notices" aria-live="assertive">
      {notices.value.map((notice) => (
        <div key={notice.key} class="notice">
          <p class="grow">{notice.text}</p>
          {notice.action && (
            <button class="button quiet" onClick={() => notice.action?.run()}>
              {notice.action.label}
            </button>
          )}
          <button class="button quiet" onClick={() => acknowledge(notice)}>
            OK
          </button>
        </div>
      ))}
    </div>
  );
}

function warnOfStorage(): void {
  if (!writeFailed.value) return;
  showNotice({
    key: "storage",
    text: "This browser's storage is full or blocked. Drafts and settings may not outlast a reload.",
  });
}
