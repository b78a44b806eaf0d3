/** Gives this browser's push subscription to one machine, and knows whether that worked. */

import { effect, signal } from "@preact/signals";
import type { Machine } from "../client/machine";
import { failure, renew, subscription } from "../platform/push-subscription";
import { load, machineKey, save } from "../platform/storage/local";
import { supports } from "../protocol/capabilities";
import type { Channel } from "../protocol/channel";
import { hasCode, isLost, messageOf } from "../protocol/errors";
import type { Subscription } from "../protocol/messages";

/** Sends the subscription once on each channel, and again whenever it changes. */
export class PushRegistration {
  /** Why the machine can't push, if it can't. */
  readonly problem = signal<string | undefined>(undefined);
  #lastSent?: { channel: Channel; subscription: Subscription };
  readonly #confirmedKey: string;
  readonly #stopFollowing: () => void;

  constructor(private readonly machine: Machine) {
    this.#confirmedKey = machineKey(machine.id, "confirmedPushKey");
    this.#stopFollowing = effect(() => {
      const [channel, current] = [machine.connection.channel.value, subscription.value];
      const sent = this.#lastSent?.channel === channel && this.#lastSent?.subscription === current;
      if (channel && current && !sent) this.register();
    });
  }

  /** Whether the machine has ever confirmed the current subscription. */
  get confirmed(): boolean {
    return load(this.#confirmedKey, "") === subscription.value?.p256dh;
  }

  /** Sends the subscription now. If the machine knows it to be dead, the browser gets a new one. */
  register(): void {
    const current = subscription.peek();
    if (!current) return;
    this.#sendSubscription().then(
      () => (this.problem.value = undefined),
      (error: unknown) => {
        // The push service has told this machine that the subscription is gone.
        if (hasCode(error, "not_found")) void renew(current);
        else if (this.machine.online && !isLost(error)) this.problem.value = messageOf(error);
      },
    );
  }

  /** Tells the machine to stop pushing, if it is connected. */
  unregister(): void {
    if (!this.#supported) return;
    this.machine.connection.channel.peek()?.send({ type: "pushUnsubscribe" });
  }

  /** Has the machine send a test push. Settles when the push service has accepted it. */
  async sendTest(): Promise<void> {
    const test = async (): Promise<void> => {
      await this.#sendSubscription();
      await this.machine.request({ type: "pushTest" });
    };
    const tried = subscription.peek();
    await test().catch(async (error: unknown) => {
      if (!tried || !hasCode(error, "not_found")) throw error;
      await renew(tried);
      await test();
    });
  }

  /** Sends the subscription on no further channel. */
  dispose(): void {
    this.#stopFollowing();
  }

  /** A machine that has not been heard from yet is asked, and says so itself if it can't push. */
  get #supported(): boolean {
    return supports(this.machine.connection.channel.peek()?.welcome, "notify") !== false;
  }

  async #sendSubscription(): Promise<void> {
    const [channel, current] = [this.machine.connection.channel.peek(), subscription.peek()];
    if (!current) throw new Error(failure.peek() ?? "Notifications are off.");
    if (channel) this.#lastSent = { channel, subscription: current };
    if (!this.#supported) {
      throw new Error(`${this.machine.name} can't send notifications. Upgrade Transom there.`);
    }
    await this.machine.request({ type: "pushSubscribe", ...current });
    save(this.#confirmedKey, current.p256dh);
  }
}
