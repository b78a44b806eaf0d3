/** One paired machine: its connection, and what its daemon has said about itself. */

import { effect, signal } from "@preact/signals";
import { logConnectionFailure, logRefusal } from "../platform/log";
import type { Pairing } from "../platform/storage/pairings";
import { withTimeout } from "../platform/timeout";
import { FINAL_MESSAGES, WireError } from "../protocol/errors";
import type {
  Answer,
  ClientMessage,
  DaemonMessage,
  Device,
  Message,
  Session,
} from "../protocol/messages";
import type { Dial } from "../protocol/transport";
import { FileChannel } from "./files/channel";
import { ReconnectingChannel, isFinal } from "./reconnecting-channel";
import { channelOpener } from "./open-channel";

const PATIENCE_MS = 1800;
/** Longer than the daemon waits for anyone else, such as a push service. */
const REQUEST_MS = 30_000;

export class Machine {
  readonly id: string;
  readonly connection: ReconnectingChannel;
  readonly files: FileChannel;
  readonly welcome = signal<Answer<"welcome"> | undefined>(undefined);
  /** Kept while the machine is out of reach; undefined until a list has been seen. */
  readonly sessions = signal<Session[] | undefined>(undefined);
  readonly devices = signal<Device[] | undefined>(undefined);
  /** The latest device to pair by a link that this page made. */
  readonly invitedDevice = signal<Device | undefined>(undefined);
  /** The latest error that answers no request, as when a pairing by such a link failed. */
  readonly lastErrorEvent = signal<Answer<"error"> | undefined>(undefined);
  readonly #stopListing: () => void;

  constructor(
    readonly pairing: Pairing,
    dial: Dial,
  ) {
    this.id = pairing.machineId;
    this.files = new FileChannel(channelOpener(dial, pairing, ["deflate"]));
    this.connection = new ReconnectingChannel(
      channelOpener(dial, pairing, ["deflate", "pushes"]),
      PATIENCE_MS,
      (message) => this.#receive(message as DaemonMessage),
    );
    this.#stopListing = effect(() => {
      const channel = this.connection.channel.value;
      if (!channel) return;
      channel.send({ type: "list" });
      channel.send({ type: "listDevices" });
      this.files.wake();
    });
    this.connection.state.subscribe((state) => {
      if (state !== "online" && state !== "connecting") logConnectionFailure(this.id, state);
    });
  }

  get name(): string {
    return this.welcome.value?.machineName ?? this.pairing.machineName;
  }

  get online(): boolean {
    return this.connection.state.value === "online";
  }

  /** Only a pairing through the relay inside the daemon expires. */
  get builtInRelay(): boolean {
    return this.pairing.expiresAt !== undefined;
  }

  /** Fails at once without a channel: what a person asked for must not happen minutes later. */
  async request<A = Message, M extends Message = ClientMessage>(
    message: NoInfer<M>,
    onAnswer?: (answer: A) => void,
  ): Promise<A> {
    const [channel, state] = [this.connection.channel.peek(), this.connection.state.peek()];
    if (isFinal(state)) throw new WireError(state, FINAL_MESSAGES[state]);
    if (!channel) throw new WireError("lost", `Not connected to ${this.name}.`);
    return withTimeout(REQUEST_MS, channel.request(message, onAnswer), () => {
      logRefusal(message.type, "timeout");
      return new WireError("timeout", `${this.name} has not answered. It may still do it.`);
    });
  }

  wake(): void {
    this.connection.wake();
    this.files.wake();
  }

  stop(): void {
    this.#stopListing();
    this.connection.stop();
    this.files.stop();
  }

  #receive(message: DaemonMessage): void {
    if (message.type === "welcome") this.#takeWelcome(message);
    else if (message.type === "sessions") this.sessions.value = message.sessions;
    else if (message.type === "devices") this.#takeDevices(message.devices);
    else if (message.type === "error") this.lastErrorEvent.value = message;
    else if (message.type === "paired" && message.yours) this.invitedDevice.value = message.device;
  }

  #takeWelcome(welcome: Answer<"welcome">): void {
    this.welcome.value = welcome;
    if (welcome.caps.includes("send"))
      this.connection.ready().then(
        (channel) => channel.readClock(),
        () => {},
      );
  }

  /** This browser no longer has the keys of its earlier pairings, so they are revoked. */
  #takeDevices(devices: Device[]): void {
    this.devices.value = devices;
    for (const { id } of devices) {
      if (!this.pairing.earlierIds?.includes(id)) continue;
      // If this fails, the device is in the next list too.
      this.request({ type: "revoke", id }).catch(() => {});
    }
  }
}
