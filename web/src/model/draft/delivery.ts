/**
 * Takes one message to its outcome, across lost channels. Needs no DOM.
 *
 * The request is repeated under one id until it is answered. It says how long it has waited and
 * when it left, and the daemon decides whether a late message may still be typed. A message that is
 * withdrawn after a copy has left is repeated as too old to type, which stops that copy or tells
 * what became of it.
 *
 * A daemon without `send` makes no such checks. It gets `submit`, and only at once.
 */

import { signal } from "@preact/signals";
import { isFinal } from "../../client/reconnecting-channel";
import type { Machine } from "../../client/machine";
import { supports } from "../../protocol/capabilities";
import type { Channel } from "../../protocol/channel";
import { FINAL_MESSAGES, isLost, lost, messageOf } from "../../protocol/errors";
import * as limits from "../../protocol/generated/limits";
import { discardInput } from "../../protocol/input";
import type { ClientMessageOf, Outcome } from "../../protocol/messages";
import { until } from "../../platform/until";
import { settlesWithin } from "../../platform/timeout";
import { partsOf } from "./parts";

export type Recipient = Pick<Machine, "connection" | "welcome">;

/** A message on its way, as it is stored. */
export interface Outgoing {
  submitId: string;
  text: string;
  /** The session's foreground program, the output offset on the screen, and the time, at Send. */
  foreground: string;
  seen?: number;
  at: number;
  /** It answers a password prompt, so its text is stored nowhere. */
  secret?: boolean;
  /** The request by which a copy has left. */
  left?: "send" | "submit";
}

export interface DeliveryResult {
  /**
   * The daemon's, or `withdrawn` or `held` if the person or the app kept it from leaving,
   * `refused` after an error, and `unknown` if a copy left and nobody can tell what became of it.
   */
  outcome: Outcome | "withdrawn" | "held" | "refused" | "unknown";
  reason?: string;
}

const TOO_OLD_MS = limits.SEND_AGE_MS + 1;
/** A message that leaves within this time of the tap has left at once. */
const AT_ONCE_MS = 1500;
/** The daemon watches the screen for 3 s. Any longer, and the program is slow or isn't reading. */
const SLOW_MS = 4000;
const PROMPT_ANSWER_MS = 1000;

/** Undefined until the machine has been heard from. */
export const checksMessages = ({ welcome }: Pick<Machine, "welcome">): boolean | undefined =>
  supports(welcome.value, "send");

export class Delivery {
  /** A copy has gone unanswered for long. */
  readonly slow = signal(false);
  readonly #withdrawn = signal(false);

  constructor(
    private readonly machine: Recipient,
    private readonly sessionId: string,
    readonly message: Outgoing,
    /** Learns whether another tab has withdrawn the message, runs `step`, and stores the result. */
    private readonly store: (step: () => void) => void,
  ) {}

  withdraw(): void {
    this.#withdrawn.value = true;
  }

  /** `late` if the message has waited already, or answers a screen that may be out of date. */
  async run(late: boolean): Promise<DeliveryResult> {
    const { message } = this;
    const { connection } = this.machine;
    const open = (): Channel | false | undefined =>
      connection.state.value === "online" &&
      connection.channel.value?.closed === false &&
      connection.channel.value;
    for (; ; late = true) {
      if (this.#dropped) return { outcome: "withdrawn" };
      const doubt = message.left ? "unknown" : "refused";
      const state = connection.state.peek();
      if (isFinal(state)) return { outcome: doubt, reason: FINAL_MESSAGES[state] };
      const channel = open();
      if (!channel && !message.left && checksMessages(this.machine) === false) {
        return { outcome: "held" };
      }
      try {
        if (channel) return await this.#attempt(channel, late);
      } catch (error) {
        if (!isLost(error)) return { outcome: doubt, reason: messageOf(error) };
      }
      if (!channel) await until(() => open() || isFinal(connection.state.value) || this.#dropped);
    }
  }

  get #dropped(): boolean {
    return this.#withdrawn.value && !this.message.left;
  }

  /** A clock that was set back leaves the age unknown. */
  get #waited(): number {
    const waited = Date.now() - this.message.at;
    return waited < 0 ? TOO_OLD_MS : waited;
  }

  async #attempt(channel: Channel, late: boolean): Promise<DeliveryResult> {
    // Either answer follows this channel's `welcome`, and the machine may run another release by now.
    if (!checksMessages(this.machine)) {
      const pong = this.#timed(channel.request({ type: "ping" }));
      const mustLeaveAtOnce = checksMessages(this.machine) === false && !this.message.left;
      if (mustLeaveAtOnce && !(await settlesWithin(pong, AT_ONCE_MS))) return { outcome: "held" };
      await pong;
      late ||= this.#waited > AT_ONCE_MS;
    }
    if (checksMessages(this.machine) && (late || channel.daemonTime() === undefined)) {
      late = true;
      await this.#timed(channel.readClock());
      if (channel.closed) throw lost();
    }
    return checksMessages(this.machine) ? this.#send(channel, late) : this.#submit(channel, late);
  }

  async #send(channel: Channel, late: boolean): Promise<DeliveryResult> {
    if (!this.#recordLeaving("send")) return { outcome: "withdrawn" };
    const { submitId, text, foreground, seen } = this.message;
    const asking = this.#withdrawn.peek();
    const request: ClientMessageOf<"send"> = {
      type: "send",
      id: this.sessionId,
      submitId,
      parts: partsOf(text, foreground),
      seen,
      waited: asking ? Math.max(this.#waited, TOO_OLD_MS) : late ? this.#waited : undefined,
      leftAt: channel.daemonTime(),
    };
    const answer = this.#timed(channel.request(request));
    await this.#discardIfWithdrawn(channel, answer, asking);
    const { outcome } = await answer;
    // If either clock has been set since the last reading, every message would seem late.
    if (outcome === "changed" || outcome === "stale") void channel.readClock();
    return { outcome };
  }

  async #submit(channel: Channel, late: boolean): Promise<DeliveryResult> {
    const { submitId, text, left } = this.message;
    if (!left && late) return { outcome: "held" };
    if (!this.#recordLeaving(left ?? "submit")) return { outcome: "withdrawn" };
    // Only a repeat can tell whether the first copy arrived, and it would be typed if none did.
    if (left === "send" || this.#withdrawn.peek() || this.#waited > limits.SEND_AGE_MS) {
      return { outcome: "unknown" };
    }
    const request: ClientMessageOf<"submit"> = {
      type: "submit",
      id: this.sessionId,
      submitId,
      text,
    };
    await this.#timed(channel.request(request));
    return { outcome: "delivered" };
  }

  /** Stores that a copy is leaving, so that a reload knows of it. False if none may leave. */
  #recordLeaving(type: "send" | "submit"): boolean {
    this.store(() => {
      if (!this.#dropped) this.message.left = type;
    });
    return !this.#dropped;
  }

  #timed<A>(answer: Promise<A>): Promise<A> {
    void settlesWithin(answer, SLOW_MS).then((settled) => (this.slow.value = !settled));
    return answer.finally(() => (this.slow.value = false));
  }

  /** A copy that the program isn't reading waits in the session, and is answered when it is dropped. */
  async #discardIfWithdrawn(
    channel: Channel,
    answer: Promise<unknown>,
    asking: boolean,
  ): Promise<void> {
    const answered = signal(false);
    const settled = (): void => void (answered.value = true);
    answer.then(settled, settled);
    await until(() => answered.value || this.#withdrawn.value);
    // If no copy arrived, the answer is prompt, and other input that waits is left alone.
    if (asking) await settlesWithin(answer, PROMPT_ANSWER_MS);
    if (!answered.peek()) void discardInput(channel, this.sessionId);
  }
}
