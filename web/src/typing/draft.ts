/** A composed message. It stays a draft until the session confirms it, and is applied once. */

import { signal } from "@preact/signals";
import type { Machine } from "../connection/machine";
import { toHex, utf8 } from "../protocol/bytes";
import { isLost } from "../protocol/errors";
import type { Request } from "../protocol/messages";
import { load, machineKey, remember, save } from "../storage/local";

const SUBMIT_LIMIT = 256 << 10;
const HISTORY = { messages: 50, longest: 8000 };

interface Stored {
  text: string;
  /** A message that may have been applied. Sending the same text again reuses its id. */
  unconfirmed?: { submitId: string; text: string };
}

export class Draft {
  readonly text = signal("");
  readonly sending = signal(false);
  #unconfirmed: Stored["unconfirmed"];
  #attempt?: AbortController;
  readonly #key: string;

  constructor(
    private readonly machine: Pick<Machine, "id" | "line">,
    private readonly sessionId: string,
  ) {
    this.#key = machineKey(machine.id, `draft.${sessionId}`);
    const stored = load<Stored>(this.#key, { text: "" });
    this.text.value = stored.text;
    this.#unconfirmed = stored.unconfirmed;
  }

  /** Messages sent to this machine, newest first. */
  get history(): string[] {
    return load<string[]>(machineKey(this.machine.id, "history"), []);
  }

  clearHistory(): void {
    save(machineKey(this.machine.id, "history"), undefined);
  }

  edit(text: string): void {
    this.text.value = text;
    if (!text && !this.sending.peek()) this.#unconfirmed = undefined;
    save(this.#key, text ? ({ text, unconfirmed: this.#unconfirmed } satisfies Stored) : undefined);
  }

  /** Repeats on each new channel until it is confirmed or cancelled. Rejects if it is refused. */
  async send(): Promise<void> {
    const text = this.text.peek();
    if (this.sending.peek()) return;
    if (utf8(text).length > SUBMIT_LIMIT) throw new Error("A message may hold at most 256 KiB.");
    if (this.#unconfirmed?.text !== text) {
      this.#unconfirmed = { text, submitId: toHex(crypto.getRandomValues(new Uint8Array(12))) };
    }
    const request: Request<"submit"> = { type: "submit", id: this.sessionId, ...this.#unconfirmed };
    const attempt = (this.#attempt = new AbortController());
    this.sending.value = true;
    this.edit(text);
    try {
      if (await this.#deliver(request, attempt.signal)) this.#confirmed(request);
    } finally {
      if (this.#attempt === attempt) this.sending.value = false;
    }
  }

  /** Stops repeating. A copy that is already on its way may still be applied. */
  cancel(): void {
    this.#attempt?.abort();
    this.sending.value = false;
  }

  async #deliver(request: Request<"submit">, cancelled: AbortSignal): Promise<boolean> {
    for (;;) {
      const channel = await this.machine.line.ready();
      if (cancelled.aborted) return false;
      try {
        await channel.request(request);
        return true;
      } catch (error) {
        if (!isLost(error)) throw error;
      }
    }
  }

  #confirmed({ submitId, text }: Request<"submit">): void {
    if (this.#unconfirmed?.submitId !== submitId) return;
    this.#unconfirmed = undefined;
    if (text.length <= HISTORY.longest) {
      remember(machineKey(this.machine.id, "history"), text, HISTORY.messages);
    }
    // What was typed while the message was on its way is the start of the next.
    const now = this.text.peek();
    this.edit(now.startsWith(text) ? now.slice(text.length) : now);
  }
}
