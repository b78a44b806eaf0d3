/** The terminals that outlive a session's page. */

import type { Machine } from "../../client/machine";
import { machines } from "../../client/machines";
import { TerminalView } from "../../ui/terminal/view";
import { draftFor } from "../../model/draft/orphans";

/** A terminal with all its history takes megabytes. */
const KEPT_VIEWS = 4;

/** The most recently shown comes first. */
let views: TerminalView[] = [];

machines.subscribe((known) => keepOnly(views.filter(({ machine }) => known?.includes(machine))));

/** Puts the session's terminal on `stage`. */
export function showView(machine: Machine, id: string, stage: HTMLElement): TerminalView {
  const view =
    views.find((kept) => kept.machine === machine && kept.id === id) ??
    new TerminalView(machine, id, stage, (text) => draftFor(machine, id).tell(text));
  stage.append(view.element);
  keepOnly([...new Set([view, ...views])].slice(0, KEPT_VIEWS));
  return view;
}

function keepOnly(kept: TerminalView[]): void {
  for (const view of views) if (!kept.includes(view)) view.dispose();
  views = kept;
}
