/** Keeps the last lines of a machine's sessions fresh while the list is on the screen. */

import { useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";
import type { Machine } from "../connection/machine";
import type { Answer } from "../protocol/messages";

const EVERY_MS = 2000;

export function usePreviews(
  machine: Machine,
  list: RefObject<HTMLElement>,
  atHome: boolean,
): Record<string, string[]> {
  const previews = useSignal<Record<string, string[]>>({});
  const { online } = machine;
  const count = machine.sessions.value?.length;

  useEffect(() => {
    if (!online) return;
    let timer: ReturnType<typeof setTimeout>;
    let stopped = false;
    const seen = new Map<string, { lastActive: number; peeks: number }>();

    const refresh = async (): Promise<void> => {
      // Pushes report mere activity only every 10 s.
      const { sessions } = await machine.request<Answer<"sessions">>({ type: "list" });
      for (const { id, lastActive } of sessions) {
        const before = seen.get(id);
        // `lastActive` counts whole seconds, so more may follow a peek under the same value.
        const peeks = before?.lastActive === lastActive ? before.peeks + 1 : 1;
        seen.set(id, { lastActive, peeks });
        if (peeks > 2 || stopped) continue;
        const { lines } = await machine.request<Answer<"preview">>({ type: "peek", id, rows: 24 });
        previews.value = { ...previews.peek(), [id]: lines };
      }
    };
    const tick = async (): Promise<void> => {
      const shown = list.current && getComputedStyle(list.current).visibility === "visible";
      // A failure means a lost channel or a closed session; the next round sees either.
      if (shown && !document.hidden) await refresh().catch(() => {});
      if (!stopped) timer = setTimeout(() => void tick(), EVERY_MS);
    };
    void tick();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [machine, online, atHome, count]);

  return previews.value;
}
