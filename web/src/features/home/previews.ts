/** Keeps the last lines of a machine's sessions fresh while the list is visible. */

import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Machine } from "../../client/machine";
import { hasPreview } from "../../model/describe";
import { pageVisible } from "../../platform/visibility";
import { supports } from "../../protocol/capabilities";
import { pollPreviews } from "./poll-previews";

/** A style sheet hides the list behind another page, and no event tells of that. */
const LOOK_EVERY_MS = 2000;

/** Whether `list` can be seen. A change of `atHome` makes it look again at once. */
export function useShown(list: RefObject<HTMLElement>, atHome: boolean): boolean {
  const [shown, setShown] = useState(false);
  const visible = pageVisible.value;
  useEffect(() => {
    if (!visible) return;
    const look = (): void =>
      setShown(!!list.current && getComputedStyle(list.current).visibility === "visible");
    look();
    const timer = setInterval(look, LOOK_EVERY_MS);
    return () => clearInterval(timer);
  }, [list, atHome, visible]);
  return visible && shown;
}

/** The last lines of each session, by id. They follow the screens while `shown`. */
export function usePreviews(machine: Machine, shown: boolean): Record<string, string[]> {
  const channel = shown ? machine.connection.channel.value : undefined;
  const canFollow = supports(machine.welcome.value, "listChanges");
  const sessions = machine.sessions.value ?? [];
  const wanted = sessions.filter((info) => hasPreview(info, machine.agentIn(info.id)));
  const ids = wanted.map(({ id }) => id).join();

  useEffect(() => {
    if (!channel || !ids) return;
    if (!canFollow) return pollPreviews(machine, channel);
    // It fails if the channel is lost, or if the `welcome` was an earlier daemon's. Both run this again.
    const follow = (ids: string[]): void =>
      void channel.request({ type: "followPreviews", ids }).catch(() => {});
    follow(ids.split(","));
    return () => follow([]);
  }, [machine, channel, canFollow, ids]);

  return machine.previews.lines.value;
}
