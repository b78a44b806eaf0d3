/** Takes a session's page to the new session when another viewer has restarted it. */

import { useEffect, useRef } from "preact/hooks";
import type { SessionModel } from "../../model/session";
import { go, route, sessionUrl } from "../../platform/routes";
import { toast } from "../../ui/toast";

/** For the page that shows `session`. */
export function useFollowRestart(session: SessionModel): void {
  const { machine, info, gone } = session;
  // A session that was never listed here may only be newer than the list.
  const wasListed = useRef(false);
  wasListed.current ||= info !== undefined;
  const removed = machine.sessions.value !== undefined && !info && (wasListed.current || gone);
  useEffect(() => {
    if (!removed || !machine.online) return;
    const from = route.peek();
    void session.findSuccessor().then((successor) => {
      if (!successor || route.peek() !== from) return;
      go(sessionUrl(machine.id, successor.id));
      toast("This session was restarted. This is the new run.");
    });
  }, [removed, machine.online]);
}
