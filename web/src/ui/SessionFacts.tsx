/** The line under a session's name, in the list and on its page. */

import type { JSX } from "preact";
import type { Machine } from "../client/machine";
import { describeExit, nameOf, shortPath, titleOf } from "../model/describe";
import type { SessionInfo } from "../protocol/messages";

/** What runs in a session and where, or how it ended, without repeating its name. */
export function SessionFacts({
  machine,
  info,
}: {
  machine: Machine;
  info: SessionInfo;
}): JSX.Element {
  const { exit, foreground, cwd } = info;
  const directory = shortPath(cwd, machine.welcome.value?.home);
  const agent = machine.agentIn(info.id);
  const title = titleOf(info, agent);
  const program = agent?.name ?? (exit ? "" : foreground);
  const facts = [program, directory, exit || title.includes(directory) ? "" : title];
  return (
    <span class="facts clip">
      {exit && <span class={exit.code === 0 ? "good" : "bad"}>{describeExit(exit)}</span>}
      {[...new Set(facts)].map(
        (fact) => fact && fact !== nameOf(info, agent) && <span key={fact}>{fact}</span>,
      )}
    </span>
  );
}
