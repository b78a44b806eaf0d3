/** The revocations that a machine has not confirmed, and the questions that they wait for. */

import type { JSX } from "preact";
import type { Revocation } from "../../model/revocations/deliver";
import type { Revocations } from "../../model/revocations/revocations";
import { likenessOf, pairingTime } from "./device-facts";

const REASONS: Record<string, string | undefined> = {
  offline: "It is sent as soon as this app reaches the machine.",
  noAccess: "This device has no access. Run “transom revoke” there, or pair again.",
};

/** One box for each pending revocation. */
export function PendingRevocations({ revocations }: { revocations: Revocations }): JSX.Element {
  return (
    <>
      {revocations.pending.map((revocation) => (
        <Pending key={revocation.key} revocations={revocations} revocation={revocation} />
      ))}
    </>
  );
}

interface Props {
  revocations: Revocations;
  revocation: Revocation;
}

function Pending({ revocations, revocation }: Props): JSX.Element {
  const { key, label } = revocation;
  const status = revocations.statusOf(revocation);
  const [lookalike] = status.kind === "ask" ? status.lookalikes : [];
  if (lookalike) {
    return (
      <div class="card stack pending-revocation" role="group" aria-label="Same device?">
        <p>You revoked “{label}”. Is this the same device?</p>
        <p>
          “{lookalike.label}”, paired {pairingTime(lookalike)}
          {lookalike.connected && " and connected now"}
          <span class="facts">{likenessOf(lookalike, revocation)}</span>
        </p>
        <div class="actions">
          <button class="button" onClick={() => revocations.decide(key, lookalike.id, false)}>
            No, keep it
          </button>
          <button class="button danger" onClick={() => revocations.decide(key, lookalike.id, true)}>
            Yes, revoke it
          </button>
        </div>
      </div>
    );
  }
  return (
    <div class="notice">
      <p class="grow">
        <strong>Revoking “{label}” is pending.</strong>{" "}
        {status.kind === "failed" ? status.problem : REASONS[status.kind]}
      </p>
      {status.kind !== "sending" && (
        <button class="button quiet" onClick={() => revocations.cancel(key)}>
          Stop trying
        </button>
      )}
    </div>
  );
}
