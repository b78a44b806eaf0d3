/** Gives each session's page its view, from what this browser remembers. */

import { type Signal, signal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Machine } from "../../client/machine";
import { type SessionView, ViewChoice } from "../../model/conversation/view-choice";
import type { SessionModel } from "../../model/session";
import { preference } from "../../platform/storage/preferences";

/** The view that the user chose last, for any session with an agent. */
export const preferredView = preference<SessionView>("sessionView", "terminal");

const agentsKnown = new WeakMap<Machine, Signal<boolean>>();

/** The choice of view for as long as the calling component lives. */
export function useViewChoice(session: SessionModel): ViewChoice {
  const choice = useMemo(() => {
    const { machine } = session;
    const known = agentsKnown.get(machine) ?? signal(false);
    agentsKnown.set(machine, known);
    if (machine.agents.peek().length > 0) known.value = true;
    const facts = {
      hasAgent: () => session.agent !== undefined,
      channel: () => machine.connection.channel.value,
    };
    return new ViewChoice(preferredView, facts, known);
  }, []);
  useLayoutEffect(() => () => choice.dispose(), []);
  return choice;
}
