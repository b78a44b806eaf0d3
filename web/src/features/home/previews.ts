/** Keeps the last lines of a machine's sessions fresh while the list is visible. */

import { useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Machine } from "../../client/machine";
import { hasPreview } from "../../model/describe";
import type { ClientMessageOf } from "../../protocol/messages";
import { settlesWithin } from "../../platform/timeout";

const POLL_INTERVAL_MS = 2000;
/** How long one session's preview may hold up the next. */
const PEEK_TIMEOUT_MS = 500;

/**
 * The last lines of each session, by id. They are polled while `list` is visible. A change of
 * `atHome` polls at once.
 */
export function usePreviews(
  machine: Machine,
  list: RefObject<HTMLElement>,
  atHome: boolean,
): Record<string, string[]> {
  const previews = useSignal<Record<string, string[]>>({});
  // A session that doesn't answer is not asked again: a channel has room for only so many requests.
  const unanswered = useRef(new Set<string>()).current;
  const { online } = machine;
  const count = machine.sessions.value?.length;

  useEffect(() => {
    if (!online) return;
    let timer: ReturnType<typeof setTimeout>;
    let stopped = false;
    const seen = new Map<string, { lastActive: number; peeks: number }>();

    const peek = async (id: string): Promise<void> => {
      // Not `machine.request`, which gives up while the daemon still holds the request.
      const request: ClientMessageOf<"peek"> = { type: "peek", id, rows: 24 };
      unanswered.add(id);
      try {
        const { lines } = await (await machine.connection.ready()).request(request);
        previews.value = { ...previews.peek(), [id]: lines };
      } finally {
        unanswered.delete(id);
      }
    };
    const refresh = async (): Promise<void> => {
      // The daemon's own events report new output only every 10 s.
      const { sessions } = await machine.request({ type: "list" });
      for (const info of sessions) {
        const { id, lastActive } = info;
        if (stopped || unanswered.has(id) || !hasPreview(info, machine.agentIn(id))) continue;
        const before = seen.get(id);
        // `lastActive` counts whole seconds, so output can follow a peek without changing it.
        const peeks = before?.lastActive === lastActive ? before.peeks + 1 : 1;
        seen.set(id, { lastActive, peeks });
        if (peeks <= 2) await settlesWithin(peek(id), PEEK_TIMEOUT_MS);
      }
    };
    const tick = async (): Promise<void> => {
      const shown = list.current && getComputedStyle(list.current).visibility === "visible";
      // A failure means a lost channel, which the status line reports.
      if (shown && !document.hidden) await refresh().catch(() => {});
      if (!stopped) timer = setTimeout(() => void tick(), POLL_INTERVAL_MS);
    };
    void tick();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [machine, online, atHome, count]);

  return previews.value;
}
