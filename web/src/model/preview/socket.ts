/** One WebSocket from a previewed page to its server. */

import type { Forward } from "../../client/forward";
import { type Bytes, EMPTY, concat, toBase64, utf8 } from "../../protocol/bytes";
import { type Fields, fieldOf } from "../../protocol/http/messages";
import { HttpError } from "../../protocol/http/reader";
import {
  MAX_MESSAGE_BYTES,
  OPCODES,
  acceptFor,
  encodeSocketFrame,
  readSocketMessages,
} from "../../protocol/http/websocket";
import type { SocketEvent } from "../../protocol/preview";
import type { Answered, Server } from "./server";

/** How much may be on its way to the page. Each message also counts `OVERHEAD_BYTES`. */
const UNTAKEN_BYTES = 1 << 20;
const OVERHEAD_BYTES = 256;
/** How long a server gets to answer a close frame. */
const CLOSE_TIMEOUT_MS = 5000;
const NO_STATUS = 1005;

/** Does nothing until `run`. */
export class PreviewSocket {
  readonly #life = new AbortController();
  /** The sizes of the messages that the page has not yet taken. */
  readonly #untaken: number[] = [];
  #untakenBytes = 0;
  #unsentBytes = 0;
  #resume = (): void => {};
  #forward?: Forward;
  #lastWrite = Promise.resolve();
  #closing = false;

  constructor(private readonly tell: (event: SocketEvent) => void) {}

  /** Connects, and passes messages on until the end. Rejects unless that was meant by either side. */
  async run(server: Server, path: string, protocols: string[]): Promise<void> {
    let closed = { code: 1006, reason: "" };
    try {
      closed = await this.#receive(await this.#handshake(server, path, protocols));
    } catch (error) {
      const reason: unknown = this.#life.signal.reason;
      if (reason instanceof HttpError) throw reason;
      if (!this.#closing) throw error;
    } finally {
      this.drop();
      this.tell({ type: "socketClosed", ...closed });
    }
  }

  /** Queues a message. */
  send(data: string | Blob): void {
    if (this.#closing) return;
    const isText = typeof data === "string";
    this.#write(isText ? OPCODES.text : OPCODES.binary, isText ? utf8(data) : data);
  }

  /** Begins the closing handshake, after the messages that are queued. */
  close(code: number | undefined, reason: string): void {
    if (!this.#forward) return this.drop();
    if (this.#closing) return;
    this.#closing = true;
    const payload = code ? concat([[code >> 8, code], utf8(reason).subarray(0, 123)]) : EMPTY;
    this.#write(OPCODES.close, payload);
    void this.#lastWrite.then(() => setTimeout(() => this.drop(), CLOSE_TIMEOUT_MS));
  }

  /** The page has taken one more message. */
  taken(): void {
    this.#untakenBytes -= this.#untaken.shift() ?? 0;
    this.#resume();
  }

  /** Ends the connection at once. With an `error`, `run` rejects with that. */
  drop(error?: HttpError): void {
    this.#closing = true;
    this.#life.abort(error);
    this.#resume();
  }

  async #handshake(server: Server, path: string, protocols: string[]): Promise<Answered> {
    const key = toBase64(crypto.getRandomValues(new Uint8Array(16)));
    const fields: Fields = [
      ["connection", "Upgrade"],
      ["upgrade", "websocket"],
      ["origin", server.base],
      ["sec-websocket-version", "13"],
      ["sec-websocket-key", key],
    ];
    if (protocols.length > 0) fields.push(["sec-websocket-protocol", protocols.join(", ")]);
    const request = { method: "GET", path, headers: [], credentials: "include" };
    const answered = await server.exchange(request, fields, "socket", this.#life.signal);
    const { status, headers } = answered.head;
    if (status !== 101 || fieldOf(headers, "sec-websocket-accept") !== (await acceptFor(key))) {
      throw new HttpError(`The server answered with status ${status}, and no WebSocket.`);
    }
    this.#forward = answered.forward;
    this.tell({ type: "socketOpened", protocol: fieldOf(headers, "sec-websocket-protocol") ?? "" });
    return answered;
  }

  async #receive({ reader }: Answered): Promise<{ code: number; reason: string }> {
    const text = (bytes: Bytes): string =>
      new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
    for await (const { opcode, payload } of readSocketMessages(reader)) {
      if (opcode === OPCODES.close) {
        const [high, low] = payload;
        const code = high === undefined || low === undefined ? undefined : high * 256 + low;
        this.close(code, "");
        await this.#lastWrite;
        return { code: code ?? NO_STATUS, reason: text(payload.subarray(2)) };
      }
      if (opcode === OPCODES.ping) this.#write(OPCODES.pong, payload);
      if (opcode >= OPCODES.close) continue;
      this.#untaken.push(payload.length + OVERHEAD_BYTES);
      this.#untakenBytes += payload.length + OVERHEAD_BYTES;
      const data = opcode === OPCODES.text ? text(payload) : payload.buffer;
      this.tell({ type: "socketMessage", data });
      while (this.#untakenBytes > UNTAKEN_BYTES) {
        this.#life.signal.throwIfAborted();
        await new Promise<void>((resolve) => (this.#resume = resolve));
      }
    }
    throw new HttpError("The server closed the connection.");
  }

  #write(opcode: number, data: Bytes | Blob): void {
    const bytes = data instanceof Blob ? data.size : data.length;
    if (this.#unsentBytes + bytes > MAX_MESSAGE_BYTES) {
      return this.drop(
        new HttpError(`More than ${MAX_MESSAGE_BYTES >> 20} MiB waited to be sent.`),
      );
    }
    this.#unsentBytes += bytes + OVERHEAD_BYTES;
    const write = async (): Promise<void> => {
      const payload = data instanceof Blob ? new Uint8Array(await data.arrayBuffer()) : data;
      await this.#forward?.write(encodeSocketFrame({ opcode, payload }));
      this.#unsentBytes -= bytes + OVERHEAD_BYTES;
      if (opcode < OPCODES.close) this.tell({ type: "socketSent", bytes });
    };
    // A connection that can't be written to also ends for its reader, which says why.
    this.#lastWrite = this.#lastWrite.then(write).catch(() => {});
  }
}
