/** One paired machine: its connection, and what its daemon has said about itself. */

import { effect, signal } from "@preact/signals";
import { WireError } from "../protocol/errors";
import type { Credentials } from "../protocol/handshake";
import type {
  Answer,
  ClientMessage,
  DaemonMessage,
  Device,
  Message,
  Session,
} from "../protocol/messages";
import type { Dial } from "../protocol/transport";
import { FileChannel } from "./files";
import { Line } from "./line";
import { opener } from "./open";

export interface Pairing extends Credentials {
  machineName: string;
  deviceId: string;
  expiresAt?: number;
}

const PATIENCE_MS = 1800;

export class Machine {
  readonly id: string;
  readonly line: Line;
  readonly files: FileChannel;
  readonly welcome = signal<Answer<"welcome"> | undefined>(undefined);
  /** Kept while the machine is out of reach; undefined until a list has been seen. */
  readonly sessions = signal<Session[] | undefined>(undefined);
  readonly devices = signal<Device[] | undefined>(undefined);
  /** The latest device to pair by a link that this page made. */
  readonly invited = signal<Device | undefined>(undefined);
  readonly #stopListing: () => void;

  constructor(
    readonly pairing: Pairing,
    dial: Dial,
  ) {
    this.id = pairing.machineId;
    this.files = new FileChannel(opener(dial, pairing, ["deflate"]));
    this.line = new Line(opener(dial, pairing, ["deflate", "pushes"]), PATIENCE_MS, (message) =>
      this.#receive(message as DaemonMessage),
    );
    this.#stopListing = effect(() => {
      const channel = this.line.channel.value;
      if (!channel) return;
      channel.send({ type: "list" });
      channel.send({ type: "listDevices" });
      this.files.wake();
    });
  }

  get name(): string {
    return this.welcome.value?.machineName ?? this.pairing.machineName;
  }

  get online(): boolean {
    return this.line.state.value === "online";
  }

  /** Fails at once without a channel: what a person asked for must not happen minutes later. */
  async request<A = Message>(message: ClientMessage, onAnswer?: (answer: A) => void): Promise<A> {
    const channel = this.line.channel.peek();
    if (!channel) throw new WireError("lost", `Not connected to ${this.name}.`);
    return channel.request(message, onAnswer);
  }

  wake(): void {
    this.line.wake();
    this.files.wake();
  }

  stop(): void {
    this.#stopListing();
    this.line.stop();
    this.files.stop();
  }

  #receive(message: DaemonMessage): void {
    if (message.type === "welcome") this.welcome.value = message;
    else if (message.type === "sessions") this.sessions.value = message.sessions;
    else if (message.type === "devices") this.devices.value = message.devices;
    else if (message.type === "paired" && message.yours) this.invited.value = message.device;
  }
}
