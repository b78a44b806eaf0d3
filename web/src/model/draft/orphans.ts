/** Every session's draft. A message goes on being sent, whichever page is shown. */

import { effect, untracked } from "@preact/signals";
import type { Machine } from "../../client/machine";
import { machines } from "../../client/machines";
import type { Session } from "../../protocol/messages";
import { keysUnder, load, machineKey, save } from "../../platform/storage/local";
import { Draft } from "./draft";
import { draftKey } from "./store";

/** The draft of a session that is gone can still be copied from its page, for a while. */
const ORPHANS = { most: 10, keptMs: 7 * 24 * 3600_000 };

const drafts = new Map<Machine, Map<string, Draft>>();

export function draftFor(machine: Machine, id: string): Draft {
  const ofMachine = drafts.get(machine) ?? new Map<string, Draft>();
  const draft = ofMachine.get(id) ?? untracked(() => new Draft(machine, id));
  drafts.set(machine, ofMachine.set(id, draft));
  return draft;
}

/** Takes up what waited before a reload, and lets go of what has no session or machine any more. */
export function keepDrafts(): void {
  effect(() => {
    const known = machines.value ?? [];
    for (const [machine, ofMachine] of drafts) {
      if (known.includes(machine)) continue;
      for (const draft of ofMachine.values()) draft.dispose();
      drafts.delete(machine);
    }
    for (const machine of known) {
      const sessions = machine.sessions.value;
      untracked(() => sessions && review(machine, sessions));
    }
  });
}

/** After a restart, the draft and its uploads belong to the new session. */
export function carryDraft(machine: Machine, from: string, to: string): void {
  const [old, fresh] = [draftFor(machine, from), draftFor(machine, to)];
  if (fresh.text.peek()) return;
  fresh.dispose();
  old.moveTo(to);
  drafts.get(machine)?.set(to, old).delete(from);
}

export function dropDraft(machine: Machine, id: string): void {
  drafts.get(machine)?.get(id)?.dispose();
  drafts.get(machine)?.delete(id);
  save(draftKey(machine.id, id), undefined);
}

function review(machine: Machine, sessions: Session[]): void {
  const key = machineKey(machine.id, "orphanedDrafts");
  const since = load<Record<string, number>>(key, {});
  const orphans: [string, number][] = [];
  for (const id of keysUnder(draftKey(machine.id, ""))) {
    if (sessions.some((session) => session.id === id)) draftFor(machine, id);
    else orphans.push([id, since[id] ?? Date.now()]);
  }
  const kept = orphans
    .filter(([, at]) => Date.now() - at < ORPHANS.keptMs)
    .sort(([, a], [, b]) => b - a)
    .slice(0, ORPHANS.most);
  for (const orphan of orphans) if (!kept.includes(orphan)) dropDraft(machine, orphan[0]);
  save(key, kept.length > 0 ? Object.fromEntries(kept) : undefined);
}
