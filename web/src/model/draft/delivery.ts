/**
 * Sends one message until its outcome is known, across lost channels.
 *
 * The request is repeated with the same id until it is answered, and the daemon types each id at
 * most once. The request says how long the message has waited and when it left, and the daemon
 * decides whether a late message may still be typed. To withdraw a message after a copy has left,
 * we repeat it with an age that is too great to be typed. That either stops the first copy or tells
 * us what became of it.
 *
 * An older daemon, without the `send` capability, makes none of these checks. It gets a `submit`
 * request instead, and only if that can leave at once.
 */

import { signal } from "@preact/signals";
import { isFinal } from "../../client/reconnecting-channel";
import type { Machine } from "../../client/machine";
import { supports } from "../../protocol/capabilities";
import type { Channel } from "../../protocol/channel";
import { FINAL_MESSAGES, isLost, lost, messageOf } from "../../protocol/errors";
import * as limits from "../../protocol/generated/limits";
import type { ClientMessageOf, Outcome } from "../../protocol/messages";
import { until } from "../../platform/until";
import { settlesWithin } from "../../platform/timeout";
import { partsOf } from "./parts";

/** The parts of a machine that a delivery uses. */
export type Recipient = Pick<Machine, "connection" | "welcome">;

/** A message on its way, as it is stored. */
export interface Outgoing {
  /** Chosen at random. The daemon recognises a repeat by it. */
  submitId: string;
  /** It was sent while another view hid the terminal. */
  hidden?: boolean;
  text: string;
  /** The session's foreground program when Send was tapped. */
  foreground: string;
  /** The output offset that the screen had reached then. */
  seen?: number;
  /** When Send was tapped, in milliseconds since 1970. */
  at: number;
  /** It answers a password prompt, so its text is stored nowhere. */
  secret?: boolean;
  /** The type of request in which a copy has left, if one has. */
  left?: "send" | "submit";
}

/** How a delivery ended. */
export interface DeliveryResult {
  /**
   * The daemon's outcome, or one of the app's own: `withdrawn` if the user kept the message from
   * leaving, `held` if the app did, `refused` after an error, and `unknown` if a copy left and
   * nobody can tell what became of it.
   */
  outcome: Outcome | "withdrawn" | "held" | "refused" | "unknown";
  /** The error's message, for `refused` and `unknown`. */
  reason?: string;
}

const TOO_OLD_MS = limits.SEND_AGE_MS + 1;
/** A message that leaves within this time of the tap does not count as late. */
export const AT_ONCE_MS = 1500;
/**
 * The daemon watches the screen for 3 s. If it takes longer, the program is slow or not reading.
 */
const SLOW_MS = 4000;
/** The daemon answers within this time if it never got the message that we ask about. */
const PROMPT_ANSWER_MS = 1000;

/**
 * Whether the daemon checks that a program took a message before it presses Enter. Undefined until
 * the machine has been heard from.
 */
export const checksMessages = ({ welcome }: Pick<Machine, "welcome">): boolean | undefined =>
  supports(welcome.value, "send");

/** One message on its way to a session. */
export class Delivery {
  /** True while a request has gone unanswered for `SLOW_MS`. */
  readonly slow = signal(false);
  readonly #withdrawn = signal(false);

  constructor(
    private readonly machine: Recipient,
    private readonly sessionId: string,
    readonly message: Outgoing,
    /** Learns whether another tab has withdrawn the message, runs `step`, and stores the result. */
    private readonly store: (step: () => void) => void,
  ) {}

  /** Keeps the message from being typed, if that is still possible. `run` gives the outcome. */
  withdraw(): void {
    this.#withdrawn.value = true;
  }

  /**
   * Sends the message, and never rejects. `late`: it has waited already, or was written for a
   * screen that may be out of date.
   */
  async run(late: boolean): Promise<DeliveryResult> {
    const { message } = this;
    const { connection } = this.machine;
    const open = (): Channel | false | undefined =>
      connection.state.value === "online" &&
      connection.channel.value?.closed === false &&
      connection.channel.value;
    for (; ; late = true) {
      if (this.#dropped) return { outcome: "withdrawn" };
      const onFailure = message.left ? "unknown" : "refused";
      const state = connection.state.peek();
      if (isFinal(state)) return { outcome: onFailure, reason: FINAL_MESSAGES[state] };
      const channel = open();
      if (!channel && !message.left && checksMessages(this.machine) === false) {
        return { outcome: "held" };
      }
      try {
        if (channel) return await this.#attempt(channel, late);
      } catch (error) {
        if (!isLost(error)) return { outcome: onFailure, reason: messageOf(error) };
      }
      if (!channel) await until(() => open() || isFinal(connection.state.value) || this.#dropped);
    }
  }

  /** It was withdrawn before any copy left, so there is nothing to ask the daemon. */
  get #dropped(): boolean {
    return this.#withdrawn.value && !this.message.left;
  }

  /** The message's age. If the clock was set back, the age is unknown and counts as too old. */
  get #waited(): number {
    const waited = Date.now() - this.message.at;
    return waited < 0 ? TOO_OLD_MS : waited;
  }

  async #attempt(channel: Channel, late: boolean): Promise<DeliveryResult> {
    // The machine may have been upgraded. Once it answers a ping, its new `welcome` has arrived too.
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
    const { submitId, text, foreground, seen, hidden } = this.message;
    const onlyAsking = this.#withdrawn.peek();
    const request: ClientMessageOf<"send"> = {
      type: "send",
      id: this.sessionId,
      submitId,
      // One character alone would be pressed as a key, and could pick an option of an unseen menu.
      parts: hidden && [...text].length === 1 ? [`${text} `] : partsOf(text, foreground),
      seen,
      waited: onlyAsking ? Math.max(this.#waited, TOO_OLD_MS) : late ? this.#waited : undefined,
      leftAt: channel.daemonTime(),
    };
    const answer = this.#timed(channel.request(request));
    await this.#discardIfWithdrawn(channel, answer, onlyAsking);
    const { outcome } = await answer;
    // If either clock has been set since the last reading, every message would seem late.
    if (outcome === "changed" || outcome === "stale") void channel.readClock();
    return { outcome };
  }

  async #submit(channel: Channel, late: boolean): Promise<DeliveryResult> {
    const { submitId, text, left } = this.message;
    if (!left && late) return { outcome: "held" };
    if (!this.#recordLeaving(left ?? "submit")) return { outcome: "withdrawn" };
    // The only way to ask about a copy is to repeat it, which types it if that copy never arrived.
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

  /** Sets `slow` while `answer` is overdue. */
  #timed<A>(answer: Promise<A>): Promise<A> {
    void settlesWithin(answer, SLOW_MS).then((settled) => (this.slow.value = !settled));
    return answer.finally(() => (this.slow.value = false));
  }

  /**
   * A copy that the program isn't reading waits in the session's input, unanswered. If the message
   * is withdrawn meanwhile, this discards that input, which makes the daemon answer.
   */
  async #discardIfWithdrawn(
    channel: Channel,
    answer: Promise<unknown>,
    onlyAsking: boolean,
  ): Promise<void> {
    const answered = signal(false);
    const settled = (): void => void (answered.value = true);
    answer.then(settled, settled);
    await until(() => answered.value || this.#withdrawn.value);
    // If no copy arrived the answer comes quickly, and we need not discard other waiting input.
    if (onlyAsking) await settlesWithin(answer, PROMPT_ANSWER_MS);
    if (!answered.peek()) void channel.discardInput(this.sessionId);
  }
}
