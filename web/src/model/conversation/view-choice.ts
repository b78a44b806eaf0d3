/** Whether a session's page shows its terminal or its agent's conversation. */

import { type ReadonlySignal, type Signal, effect, signal } from "@preact/signals";
import type { Channel } from "../../protocol/channel";

/** A way to show a session. */
export type SessionView = "terminal" | "conversation";

/** What the choice depends on. Each of these may read signals. */
export interface ViewFacts {
  hasAgent(): boolean;
  channel(): Channel | undefined;
}

/**
 * The view of one visit to a session's page. It opens as the user chose last. It never leaves the
 * conversation by itself, since showing the terminal takes the session's size.
 */
export class ViewChoice {
  readonly #view = signal<SessionView | "undecided">("terminal");
  /** `undecided` while the conversation is preferred, and the session may yet prove to have one. */
  readonly view: ReadonlySignal<SessionView | "undecided"> = this.#view;
  readonly #stopFollowing: (() => void)[];
  #settled = false;

  /** `agentsKnown` says that the machine has listed its agents since the app started. */
  constructor(
    private readonly preferred: Signal<SessionView>,
    facts: ViewFacts,
    agentsKnown: Signal<boolean>,
  ) {
    if (preferred.peek() === "conversation" && !agentsKnown.peek()) this.#view.value = "undecided";
    this.#stopFollowing = [
      effect(() => {
        if (!facts.hasAgent() || this.#settled || preferred.peek() !== "conversation") return;
        this.#view.value = "conversation";
      }),
      effect(() => {
        const channel = this.#view.value === "undecided" && facts.channel();
        if (!channel) return;
        // An older daemon refuses this, which is an answer too. A list reaches `facts` first.
        const decide = (): void => {
          if (channel.closed) return;
          agentsKnown.value = true;
          if (this.#view.peek() === "undecided") this.#view.value = "terminal";
        };
        channel.request({ type: "listAgents" }).then(decide, decide);
      }),
    ];
  }

  /** The user has picked a view, which later pages then open too. */
  choose(view: SessionView): void {
    this.preferred.value = view;
    this.show(view);
  }

  /** Shows a view for the rest of this visit, as when the user types in the terminal. */
  show(view: SessionView): void {
    this.#settled = true;
    this.#view.value = view;
  }

  dispose(): void {
    for (const stop of this.#stopFollowing) stop();
  }
}
