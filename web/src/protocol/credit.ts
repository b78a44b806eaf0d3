/** The sender's side of flow control on one stream: an attachment's input, or an upload. */

/** Counts bytes from the start of the stream, as the daemon's `credit` and `seq` fields do. */
export class SendCredit {
  #sent = 0;

  /** `limit` is the `credit` of the answer that opened the stream. */
  constructor(private limit: number) {}

  /** The bytes sent so far. */
  get sent(): number {
    return this.#sent;
  }

  /** The bytes that may be sent now. */
  get available(): number {
    return Math.max(0, this.limit - this.#sent);
  }

  /** Takes the `credit` of an acknowledgement, which is a new total and not an increase. */
  grant(limit: number): void {
    this.limit = limit;
  }

  /** Counts up to `wanted` bytes as sent, and returns how many the credit allows. */
  take(wanted: number): number {
    const taken = Math.min(wanted, this.available);
    this.#sent += taken;
    return taken;
  }
}
