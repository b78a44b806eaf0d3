/** Polls the last lines of each session, from a daemon that is too old to send their changes. */

import type { Machine } from "../../client/machine";
import { hasPreview } from "../../model/describe";
import { settlesWithin } from "../../platform/timeout";
import type { Channel } from "../../protocol/channel";

const POLL_INTERVAL_MS = 2000;
/** How long one session's preview may hold up the next. */
const PEEK_TIMEOUT_MS = 500;

/** A session that doesn't answer is not asked again: a channel has room for only so many requests. */
const unansweredOn = new WeakMap<Channel, Set<string>>();

/** Gives a function that stops it. */
export function pollPreviews(machine: Machine, channel: Channel): () => void {
  const unanswered = unansweredOn.get(channel) ?? new Set();
  unansweredOn.set(channel, unanswered);
  const seen = new Map<string, { lastActive: number; peeks: number }>();
  let timer: ReturnType<typeof setTimeout>;
  let stopped = false;

  const peek = async (id: string): Promise<void> => {
    unanswered.add(id);
    try {
      // Not `machine.request`, which gives up while the daemon still holds the request.
      const { lines } = await channel.request({ type: "peek", id, rows: 24 });
      if (!stopped) machine.previews.apply([{ id, lines }]);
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
    // A failure means a lost channel, which the status line reports.
    await refresh().catch(() => {});
    if (!stopped) timer = setTimeout(() => void tick(), POLL_INTERVAL_MS);
  };
  void tick();
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
