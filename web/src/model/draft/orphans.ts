/**
 * Limits the stored drafts whose session is gone. Such a draft can still be copied from its
 * session's page, so the newest few are kept for a week.
 */

import { keysUnder, load, machineKey, save } from "../../platform/storage/local";
import type { SessionInfo } from "../../protocol/messages";
import { commentsKey, draftKey } from "./store";

const MAX_ORPHANS = 10;
const ORPHAN_LIFETIME_MS = 7 * 24 * 3600_000;

/** The ids of sessions that have a stored draft. The orphans that are kept are in neither list. */
export interface DraftReview {
  /** The session is in the daemon's list. */
  current: string[];
  /** The session is gone, and its draft should now be deleted. */
  expired: string[];
}

/** Sorts a machine's stored drafts, and stores when each orphan was first found. */
export function reviewStoredDrafts(machineId: string, listed: SessionInfo[]): DraftReview {
  const key = machineKey(machineId, "orphanedDrafts");
  const orphanedAt = load<Record<string, number>>(key, {});
  const current: string[] = [];
  const orphans: [id: string, since: number][] = [];
  const stored = [draftKey, commentsKey].flatMap((keyOf) => keysUnder(keyOf(machineId, "")));
  for (const id of new Set(stored)) {
    if (listed.some((session) => session.id === id)) current.push(id);
    else orphans.push([id, orphanedAt[id] ?? Date.now()]);
  }
  const newest = orphans
    .filter(([, since]) => Date.now() - since < ORPHAN_LIFETIME_MS)
    .sort(([, a], [, b]) => b - a)
    .slice(0, MAX_ORPHANS);
  save(key, newest.length > 0 ? Object.fromEntries(newest) : undefined);
  const expired = orphans.filter((orphan) => !newest.includes(orphan)).map(([id]) => id);
  return { current, expired };
}
