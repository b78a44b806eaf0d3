/** Keeps the terminals of the last few sessions in memory, so that going back to one is instant. */

import type { SessionModel } from "../../model/session";
import { TerminalView } from "../../ui/terminal/view";

/** A terminal with all its history takes megabytes. */
const MAX_TERMINALS = 4;

/** The sessions that have a terminal, with the most recently shown first. */
let recent: SessionModel[] = [];

/** Puts the session's terminal into `container`, and makes one if the session has none. */
export function showTerminal(session: SessionModel, container: HTMLElement): TerminalView {
  const view =
    session.terminal instanceof TerminalView ? session.terminal : newTerminal(session, container);
  container.append(view.element);
  recent = [session, ...recent.filter((other) => other !== session && other.terminal)];
  for (const oldest of recent.splice(MAX_TERMINALS)) oldest.detach();
  return view;
}

function newTerminal(session: SessionModel, container: HTMLElement): TerminalView {
  const showNote = (text: string): void => session.draft.showNote(text);
  const view = new TerminalView(session.machine, session.id, container, showNote);
  session.attach(view);
  return view;
}
