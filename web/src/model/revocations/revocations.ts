/**
 * The revocations that one machine owes. Each is stored before it is sent, and is sent at every
 * contact until the daemon has confirmed it. All tabs share them, and any tab delivers them.
 */

import { effect, signal, untracked } from "@preact/signals";
import type { Machine } from "../../client/machine";
import { isFinal } from "../../client/reconnecting-channel";
import { followOtherTabs, load, machineKey, save } from "../../platform/storage/local";
import type { Channel } from "../../protocol/channel";
import { messageOf } from "../../protocol/errors";
import type { DescribedDevice } from "../../protocol/messages";
import { type Outcome, type Revocation, deliver } from "./deliver";

/** A daemon that can't store a revocation keeps trying, but says no more unless it is asked again. */
const RETRY_MS = 30_000;

type Obstacle =
  { kind: "failed"; problem: string } | { kind: "ask"; lookalikes: DescribedDevice[] };

/** Where a revocation stands. `noAccess`: the machine no longer accepts this device. */
export type RevocationStatus = Outcome | Obstacle | { kind: "sending" | "offline" | "noAccess" };

/** Delivers from when it is made until `dispose`. */
export class Revocations {
  /** Those that are pending, and those whose outcome the user has yet to see. */
  readonly all = signal<Revocation[]>([]);
  /** Storage refused the last change, so a reload would lose it. */
  readonly unsaved = signal(false);
  /** What stopped each revocation's last delivery, and on which channel. */
  readonly #stopped = signal<Record<string, (Obstacle & { channel: Channel }) | undefined>>({});
  readonly #underWay = new Set<string>();
  readonly #key: string;
  readonly #cleanups: (() => void)[];
  #retryTimer?: ReturnType<typeof setTimeout>;

  constructor(private readonly machine: Machine) {
    this.#key = machineKey(machine.id, "revocations");
    this.all.value = this.#latest();
    this.#cleanups = [
      followOtherTabs(this.#key, () => (this.all.value = this.#latest())),
      effect(() => {
        const channel = machine.connection.channel.value;
        const due = this.pending.filter((revocation) => !this.#obstacleTo(revocation));
        if (channel) untracked(() => due.forEach((each) => void this.#deliver(each, channel)));
      }),
      () => clearTimeout(this.#retryTimer),
    ];
  }

  /** Those that the daemon has not confirmed. */
  get pending(): Revocation[] {
    return this.all.value.filter(({ outcome }) => !outcome);
  }

  statusOf(revocation: Revocation): RevocationStatus {
    if (revocation.outcome) return revocation.outcome;
    const state = this.machine.connection.state.value;
    if (isFinal(state)) return { kind: "noAccess" };
    if (state !== "online" && state !== "connecting") return { kind: "offline" };
    return this.#obstacleTo(revocation) ?? { kind: "sending" };
  }

  add(revocation: Revocation): void {
    this.#store([...this.#latest(), revocation]);
  }

  /** Takes the user's word on whether a lookalike is the device that is being revoked. */
  decide(key: string, id: string, isSame: boolean): void {
    this.#change(key, ({ ids, declined }) =>
      isSame ? { ids: [...ids, id] } : { declined: [...declined, id] },
    );
  }

  /** Sends those that failed again, now. */
  retry(): void {
    this.#stopped.value = {};
  }

  /** Stops trying. What the daemon has done already stays done. */
  cancel(key: string): void {
    this.#change(key, () => ({ outcome: { kind: "cancelled" } }));
  }

  /** Drops a revocation whose outcome the user has seen. */
  acknowledge(key: string): void {
    this.#store(this.#latest().filter((each) => each.key !== key || !each.outcome));
  }

  dispose(): void {
    for (const cleanup of this.#cleanups) cleanup();
  }

  /** An obstacle ends with its channel, and a question also with its answer, given in any tab. */
  #obstacleTo({ key, ids, declined }: Revocation): Obstacle | undefined {
    const stopped = this.#stopped.value[key];
    if (!stopped || stopped.channel !== this.machine.connection.channel.value) return undefined;
    const answered = [...ids, ...declined];
    const isAnswered =
      stopped.kind === "ask" && stopped.lookalikes.some(({ id }) => answered.includes(id));
    return isAnswered ? undefined : stopped;
  }

  async #deliver(revocation: Revocation, channel: Channel): Promise<void> {
    const { key } = revocation;
    if (this.#underWay.has(key)) return;
    this.#underWay.add(key);
    const sent = new Set(revocation.ids);
    let obstacle: Obstacle | undefined;
    try {
      const result = await deliver(revocation, this.machine, (found) => {
        for (const id of found) sent.add(id);
        this.#change(key, ({ ids }) => ({ ids: [...new Set([...ids, ...found])] }));
      });
      if ("lookalikes" in result) obstacle = { kind: "ask", lookalikes: result.lookalikes };
      // Another tab may have found an id that this one has not had confirmed.
      else this.#change(key, ({ ids }) => (ids.every((id) => sent.has(id)) ? result : {}));
    } catch (error) {
      obstacle = { kind: "failed", problem: messageOf(error) };
      clearTimeout(this.#retryTimer);
      this.#retryTimer = setTimeout(() => this.retry(), RETRY_MS);
    }
    this.#underWay.delete(key);
    this.#stopped.value = { ...this.#stopped.peek(), [key]: obstacle && { ...obstacle, channel } };
  }

  #change(key: string, fields: (revocation: Revocation) => Partial<Revocation>): void {
    const isWanted = (each: Revocation): boolean => each.key === key && !each.outcome;
    this.#store(
      this.#latest().map((each) => (isWanted(each) ? { ...each, ...fields(each) } : each)),
    );
  }

  /** Storage, which another tab may have changed, and over it whatever storage has refused. */
  #latest(): Revocation[] {
    const stored = load<Revocation[]>(this.#key, []);
    if (!this.unsaved.peek()) return stored;
    const held = this.all.peek();
    return [...held, ...stored.filter(({ key }) => !held.some((each) => each.key === key))];
  }

  #store(all: Revocation[]): void {
    this.unsaved.value = !save(this.#key, all.length > 0 ? all : undefined);
    this.all.value = all;
  }
}
