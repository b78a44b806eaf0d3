/**
 * Keeps a session's conversation up to date while it is shown, and fetches its older pages.
 *
 * One stream follows the end. It is opened again on each new channel and after a failure, from the
 * offset that was reached, so nothing is missed or doubled. Older pages come one at a time, each on
 * a stream of its own. All use the main channel, because dialling the other takes round trips.
 */

import { batch as together, computed, effect, signal, untracked } from "@preact/signals";
import { Backoff } from "../../client/backoff";
import { readConversation } from "../../client/conversation-stream";
import type { Channel } from "../../protocol/channel";
import { isLost } from "../../protocol/errors";
import type { Batch } from "../../protocol/messages";
import { Transcript } from "./transcript";

/** What a feed follows. Each of these may read signals. */
export interface FeedSource {
  /** The channel to read on. Undefined while there is none, or the conversation isn't shown. */
  channel(): Channel | undefined;
  /** The id of the session's present conversation. */
  conversation(): string | undefined;
}

const RETRY = { firstMs: 500, stepMs: 500, maxMs: 15_000, jitter: 0 };

/** The conversation of the session `id`. It follows its source until `dispose`. */
export class ConversationFeed {
  /** Undefined until the first batch. It is kept while the feed doesn't follow. */
  readonly transcript = signal<Transcript | undefined>(undefined);
  /** Whether the transcript's end is being kept up to date. */
  readonly live = signal(false);
  /** Why the end can't be read. The feed keeps trying. */
  readonly failure = signal<string | undefined>(undefined);
  /** Why the last older page could not be read. No more are fetched until `retryOlder`. */
  readonly olderFailure = signal<string | undefined>(undefined);

  readonly #backoff = new Backoff(RETRY);
  readonly #stopFollowing: () => void;
  #conversation?: string;
  #following?: { channel: Channel; conversation: string };
  #failures = 0;
  #cancelEnd?: () => void;
  #cancelOlder?: () => void;

  constructor(
    private readonly id: string,
    source: FeedSource,
  ) {
    // Computed, so that a change in the agent's state alone doesn't open the stream again.
    const channel = computed(() => source.channel());
    const conversation = computed(() => source.conversation());
    this.#stopFollowing = effect(() => {
      const [on, id] = [channel.value, conversation.value];
      untracked(() => this.#follow(on, id));
    });
  }

  /** Asks for the page before the transcript, unless one is on its way or none can come now. */
  loadOlder(): void {
    const [following, transcript] = [this.#following, this.transcript.peek()];
    if (!following || !transcript || transcript.whole || !this.live.peek()) return;
    if (this.#cancelOlder || this.olderFailure.peek()) return;
    const { channel, conversation } = following;
    const before = transcript.start;
    let page: Batch | undefined;
    this.#cancelOlder = readConversation(
      channel,
      { id: this.id, conversation, before },
      {
        batch: (batch) => (page = batch),
        ended: (error) => {
          this.#cancelOlder = undefined;
          if (isLost(error)) return;
          if (!error && page?.end === before && page.start < before) {
            this.transcript.value = this.transcript.peek()?.prepend(page);
          } else {
            this.olderFailure.value = error?.message ?? "The transcript has changed.";
          }
        },
      },
    );
  }

  /** Asks again for the older page that failed. */
  retryOlder(): void {
    this.olderFailure.value = undefined;
    this.loadOlder();
  }

  dispose(): void {
    this.#stopFollowing();
    this.#stop();
  }

  #follow(channel: Channel | undefined, conversation: string | undefined): void {
    this.#stop();
    this.#failures = 0;
    this.#backoff.reset();
    this.failure.value = this.olderFailure.value = undefined;
    // A daemon that has just restarted may name no conversation, and then the same one again.
    if (!conversation) return;
    if (conversation !== this.#conversation) this.transcript.value = undefined;
    this.#conversation = conversation;
    if (!channel) return;
    this.#following = { channel, conversation };
    this.#open(channel, conversation);
  }

  #open(channel: Channel, conversation: string): void {
    this.#cancelEnd = readConversation(
      channel,
      { id: this.id, conversation, after: this.transcript.peek()?.end },
      {
        batch: (batch) => together(() => this.#append(batch)),
        ended: (error) => {
          this.live.value = false;
          if (isLost(error)) return;
          // One refusal is normal when a conversation changes: its event is still on the way.
          if (++this.#failures > 1) this.failure.value = error?.message ?? "The stream has ended.";
          const timer = setTimeout(() => this.#open(channel, conversation), this.#backoff.next());
          this.#cancelEnd = () => clearTimeout(timer);
        },
      },
    );
  }

  #append(batch: Batch): void {
    const before = this.transcript.peek();
    const after = before?.append(batch) ?? Transcript.of(batch);
    if (after.origin !== before?.origin) {
      this.#dropOlder();
      this.olderFailure.value = undefined;
    }
    // An empty first batch proves nothing: reading may fail again at the very next row.
    if (after.end !== before?.end) {
      this.#failures = 0;
      this.#backoff.reset();
    }
    this.transcript.value = after;
    this.failure.value = undefined;
    this.live.value = true;
  }

  #stop(): void {
    this.#cancelEnd?.();
    this.#dropOlder();
    this.#following = undefined;
    this.live.value = false;
  }

  #dropOlder(): void {
    this.#cancelOlder?.();
    this.#cancelOlder = undefined;
  }
}
