/** Starts and withdraws a draft's deliveries, and applies each outcome to the message box. */

import { until } from "../../platform/until";
import { AT_ONCE_MS, Delivery, type DeliveryResult, type Outgoing } from "./delivery";
import { rememberSent } from "./history";
import { noteOn, noteOnUnseen, noteOnWithdrawn, nothingTyped } from "./notes";
import type { DraftState } from "./state";

/**
 * An outcome changes what the Send button does: with an empty box it presses Enter. A tap that
 * comes this soon afterwards was meant for the button as it was before.
 */
const JUST_FINISHED_MS = 600;

/** Its methods must be called inside a change of the state. */
export class Sender {
  #justFinishedTimer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly state: DraftState,
    /** Runs a later step, such as an outcome's arrival, as a change of the state. */
    private readonly change: (step: () => void) => void,
  ) {}

  /**
   * Sends `message` once the uploads are done and an earlier, withdrawn message has its outcome.
   * `late` is as for `Delivery.run`.
   */
  async deliver(message: Outgoing, late: boolean): Promise<void> {
    const { sending, withdrawn, files } = this.state;
    const delivery = (sending.value = this.#newDelivery(message));
    const mayLeave = (): boolean => !withdrawn.value && files.value.length === 0;
    if (!mayLeave()) {
      late = true;
      await until(() => mayLeave() || sending.value !== delivery);
    }
    const result = await delivery.run(late);
    this.change(() => this.finish(delivery, result));
  }

  /**
   * Takes back the message that is being sent, by this tab or another. If no copy has left, the
   * note becomes `why`. Otherwise the note waits for the daemon to say what became of the copy.
   */
  withdraw(why: string): void {
    const { state } = this;
    const [message, delivery] = [state.outgoing, state.sending.value];
    if (!message) return;
    delivery?.withdraw();
    state.queued.value = [];
    state.sending.value = undefined;
    state.otherTab.value = { uploads: state.otherTab.value.uploads };
    if (!message.left) state.note.value = { text: why };
    else if (delivery) state.withdrawn.value = delivery;
    else this.askForOutcome(message);
  }

  /** Asks what became of a withdrawn message. Any number of tabs may, since that types nothing. */
  askForOutcome(withdrawn: Outgoing): void {
    const delivery = (this.state.withdrawn.value = this.#newDelivery(withdrawn));
    delivery.withdraw();
    void delivery.run(true).then((result) => this.change(() => this.finish(delivery, result)));
  }

  /** Applies a delivery's result to the text and the note, unless the draft has moved on from it. */
  finish(delivery: Delivery, result: DeliveryResult): void {
    const { state } = this;
    const withdrawn = delivery === state.withdrawn.value;
    if (!withdrawn && delivery !== state.sending.value) return;
    const { submitId, text, secret, hidden } = delivery.message;
    if (withdrawn) {
      state.withdrawn.value = undefined;
      this.#reportWithdrawn(result, secret ? "" : text);
    } else {
      state.sending.value = undefined;
      state.note.value = (hidden ? noteOnUnseen : noteOn)(result, text);
    }
    if (result.outcome === "unknown" && !secret) state.unconfirmed = { submitId, text };
    if (result.outcome === "delivered" && !secret) rememberSent(state.machine.id, text);
    // What was added while the message was on its way stays, as the start of the next message.
    const inBox = state.text.value;
    const taken = result.outcome === "delivered" || result.outcome === "key";
    if (taken && (withdrawn ? inBox === text : inBox.startsWith(text))) {
      state.text.value = inBox.slice(text.length);
      state.secret &&= inBox !== text;
    }
    if (inBox === text) this.#markJustFinished();
    if (!withdrawn) this.#sendQueued(result);
  }

  /** What was queued behind a message that failed stays in the box, under that message's note. */
  #sendQueued({ outcome }: DeliveryResult): void {
    const { queued, text } = this.state;
    const [next, ...rest] = queued.value;
    const goesOn = next && outcome === "delivered" && text.value.startsWith(next.text);
    queued.value = goesOn ? rest : [];
    if (goesOn) void this.deliver(next, Date.now() - next.at > AT_ONCE_MS);
  }

  #newDelivery(message: Outgoing): Delivery {
    return new Delivery(this.state.machine, this.state.sessionId, message, this.change);
  }

  #reportWithdrawn(result: DeliveryResult, text: string): void {
    const note = noteOnWithdrawn(result, text);
    if (!this.state.outgoing) this.state.note.value = note;
    // The message that waits was written in the belief that the withdrawn one had been stopped.
    else if (!nothingTyped(result)) this.withdraw(`${note.text} The new text was not sent.`);
  }

  #markJustFinished(): void {
    const { justFinished } = this.state;
    justFinished.value = true;
    clearTimeout(this.#justFinishedTimer);
    this.#justFinishedTimer = setTimeout(() => (justFinished.value = false), JUST_FINISHED_MS);
  }
}
