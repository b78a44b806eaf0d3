/** Tells, above every page, how each revocation stands on the machines. */

import { signal, untracked } from "@preact/signals";
import type { MachineModel } from "../../model/machine";
import { machineModels } from "../../model/machines";
import { summarise } from "../../model/revocations/summary";
import { SETTINGS_URL, go, route } from "../../platform/routes";
import { type Notice, showOnlyNotices } from "../../ui/notices";
import { toast } from "../../ui/toast";

const KEY_PREFIX = "revocation ";

/** The texts that the user has acknowledged while something was pending. News shows again. */
const seen = signal<Record<string, string | undefined>>({});

/** Shows one notice for each revocation, whatever the number of machines. Run it as an effect. */
export function showRevocationNotices(): void {
  const models = machineModels.value ?? [];
  const keys = new Set(models.flatMap(({ revocations }) => revocations.all.value.map(keyOf)));
  showOnlyNotices(
    KEY_PREFIX,
    [...keys].flatMap((key) => noticeFor(key, models) ?? []),
  );
}

const keyOf = ({ key }: { key: string }): string => key;

function noticeFor(key: string, models: MachineModel[]): Notice | undefined {
  const entries = models.flatMap(({ machine, revocations }) =>
    revocations.all.value
      .filter((revocation) => revocation.key === key)
      .map((revocation) => ({
        revocation,
        revocations,
        name: machine.name,
        status: revocations.statusOf(revocation),
        unsaved: revocations.unsaved.value && !revocation.outcome,
      })),
  );
  const has = (kind: string): boolean => entries.some(({ status }) => status.kind === kind);
  const [first] = entries;
  if (!first || has("sending")) return undefined;

  const text = summarise(first.revocation.label, entries);
  const finish = (): void => entries.forEach(({ revocations }) => revocations.acknowledge(key));
  const { outcome } = first.revocation;
  if (entries.length === 1 && outcome && outcome.kind !== "notFound" && !outcome.doubts?.length) {
    untracked(() => toast(text));
    finish();
    return undefined;
  }
  if (seen.value[key] === text) return undefined;

  const retry = (): void => entries.forEach(({ revocations }) => revocations.retry());
  const canReview = has("ask") && route.value.page !== "settings";
  return {
    key: KEY_PREFIX + key,
    text,
    action: has("failed")
      ? { label: "Try again", run: retry }
      : canReview
        ? { label: "Review", run: () => go(SETTINGS_URL) }
        : undefined,
    onAcknowledged() {
      if (entries.every(({ revocation }) => revocation.outcome)) finish();
      else seen.value = { ...seen.value, [key]: text };
    },
  };
}
