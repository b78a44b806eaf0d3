/** The terminals and drafts that outlive a session's page. */

import type { Machine } from "../connection/machine";
import { machines } from "../connection/machines";
import { TerminalView } from "../terminal/view";
import { Draft } from "../typing/draft";

/** A terminal with all its history takes megabytes. */
const KEPT_VIEWS = 4;

/** The most recently shown comes first. */
let views: TerminalView[] = [];
const drafts = new WeakMap<Machine, Map<string, Draft>>();

machines.subscribe((known) => keepOnly(views.filter(({ machine }) => known?.includes(machine))));

/** Puts the session's terminal on `stage`. */
export function showView(machine: Machine, id: string, stage: HTMLElement): TerminalView {
  const view =
    views.find((kept) => kept.machine === machine && kept.id === id) ??
    new TerminalView(machine, id, stage);
  stage.append(view.element);
  keepOnly([...new Set([view, ...views])].slice(0, KEPT_VIEWS));
  return view;
}

/** One for each session, so that a message goes on being sent while another session is shown. */
export function draftFor(machine: Machine, id: string): Draft {
  const ofMachine = drafts.get(machine) ?? new Map<string, Draft>();
  const draft = ofMachine.get(id) ?? new Draft(machine, id);
  drafts.set(machine, ofMachine.set(id, draft));
  return draft;
}

function keepOnly(kept: TerminalView[]): void {
  for (const view of views) if (!kept.includes(view)) view.dispose();
  views = kept;
}
