/** One paired machine: its connection, and what its daemon has said about itself. */

import { type Signal, effect, signal } from "@preact/signals";
import { logConnectionFailure, logRefusal } from "../platform/log";
import type { Pairing } from "../platform/storage/pairings";
import { describeThisDevice } from "../platform/this-device";
import { withTimeout } from "../platform/timeout";
import { supports } from "../protocol/capabilities";
import type { Channel } from "../protocol/channel";
import { FINAL_MESSAGES, WireError } from "../protocol/errors";
import { applyListChanges } from "../protocol/list-changes";
import type {
  AgentInfo,
  AnswerTo,
  DaemonMessage,
  DescribedDevice,
  Refusal,
  RequestOf,
  RequestType,
  SessionInfo,
  Welcome,
} from "../protocol/messages";
import type { Dial } from "../protocol/transport";
import { FileChannel } from "./files/channel";
import { channelOpener } from "./open-channel";
import { Previews } from "./previews";
import { ReconnectingChannel, isFinal } from "./reconnecting-channel";
import { describeTerminal } from "./terminal-profile";

const PONG_TIMEOUT_MS = 1800;
/** Longer than the daemon itself waits for anything, such as a push service. */
const REQUEST_TIMEOUT_MS = 30_000;

/** Connects when it is made, and stays connected until `stop`. */
export class Machine {
  readonly id: string;
  /** The origin of its relay. `move-relay.ts` changes it. */
  readonly relay: Signal<string>;
  /** The main channel, for everything but files. */
  readonly connection: ReconnectingChannel;
  /** A second channel, for reads and uploads. */
  readonly files: FileChannel;
  /** The name that the user has given it in this browser. Change it with `renameMachine`. */
  readonly customName = signal<string | undefined>(undefined);
  /** The daemon's latest `welcome`, which may be one stored on an earlier visit. */
  readonly welcome = signal<Welcome | undefined>(undefined);
  /** The latest list, which is kept while the machine is offline. Undefined until there is one. */
  readonly sessions = signal<SessionInfo[] | undefined>(undefined);
  /**
   * The sessions that have a coding agent, kept while the machine is offline. Unlike `sessions`
   * it is never stored in the browser, because it quotes commands and answers.
   */
  readonly agents = signal<AgentInfo[]>([]);
  /** The last lines of the sessions. Like `agents`, they are never stored. */
  readonly previews = new Previews();
  /** The devices that are paired with the machine. Undefined until they have been listed. */
  readonly devices = signal<DescribedDevice[] | undefined>(undefined);
  /** Like `devices`, but until the first list it is the one stored on an earlier visit. */
  readonly lastDevices = signal<DescribedDevice[] | undefined>(undefined);
  /** The latest device to pair through a pairing link that this page asked for. */
  readonly invitedDevice = signal<DescribedDevice | undefined>(undefined);
  /** The latest `error` that answers no request, as when a pairing through such a link failed. */
  readonly lastErrorEvent = signal<Refusal | undefined>(undefined);
  readonly #stopListing: () => void;
  readonly #stopDescribing: () => void;
  /** The channel on which this device has described itself, so that a refusal is not repeated. */
  #describedOn?: Channel;

  constructor(
    readonly pairing: Pairing,
    diallerOf: (relay: string) => Dial,
    relay: string,
  ) {
    this.id = pairing.machineId;
    this.relay = signal(relay);
    const dial: Dial = (...request) => diallerOf(this.relay.peek())(...request);
    const loadZstd = async () => (await import("../platform/zstd")).loadZstd();
    this.files = new FileChannel(channelOpener(dial, pairing, ["deflate"], loadZstd), () =>
      this.online ? this.connection.channel.peek() : undefined,
    );
    // The capability `pushes` asks for events, such as a changed list. It is not about Web Push.
    const open = channelOpener(dial, pairing, ["agents", "deflate", "listChanges", "pushes"]);
    this.connection = new ReconnectingChannel(
      async (observer, abort) => {
        const channel = await open(observer, abort);
        // Before anyone else can use the channel, so the last `welcome` stands in for its own.
        this.#describeTerminal(channel);
        return channel;
      },
      PONG_TIMEOUT_MS,
      (message) => this.#receive(message),
    );
    this.#stopListing = effect(() => {
      const channel = this.connection.channel.value;
      if (!channel) return;
      channel.send({ type: "list" });
      channel.send({ type: "listDevices" });
      this.files.wake();
    });
    this.#stopDescribing = effect(() => this.#describeTerminal(this.connection.channel.value));
    this.sessions.subscribe((sessions) => this.previews.keepOnly(sessions ?? []));
    this.connection.state.subscribe((state) => {
      if (isFinal(state)) this.agents.value = [];
      if (state !== "online" && state !== "connecting") logConnectionFailure(this.id, state);
    });
  }

  /** What the app calls the machine. */
  get name(): string {
    return this.customName.value ?? this.hostName;
  }

  /** The name that the daemon gave last. */
  get hostName(): string {
    return this.welcome.value?.machineName ?? this.pairing.machineName;
  }

  /** Whether the main channel is open and answers. */
  get online(): boolean {
    return this.connection.state.value === "online";
  }

  /** Whether it was paired through the relay inside the daemon. Only such a pairing expires. */
  get builtInRelay(): boolean {
    return this.pairing.expiresAt !== undefined;
  }

  /** The coding agent that runs in a session, or that the session exited with. */
  agentIn(sessionId: string): AgentInfo | undefined {
    return this.agents.value.find(({ id }) => id === sessionId);
  }

  /**
   * Sends a request on the main channel, with a timeout. Without a channel it fails at once,
   * because what a person asked for must not happen minutes later.
   */
  async request<Type extends RequestType>(
    message: RequestOf<Type>,
    onAnswer?: (answer: AnswerTo<Type>) => void,
  ): Promise<AnswerTo<Type>> {
    const [channel, state] = [this.connection.channel.peek(), this.connection.state.peek()];
    if (isFinal(state)) throw new WireError(state, FINAL_MESSAGES[state]);
    if (!channel) throw new WireError("lost", `Not connected to ${this.name}.`);
    return withTimeout(REQUEST_TIMEOUT_MS, channel.request(message, onAnswer), () => {
      logRefusal(message.type, "timeout");
      return new WireError("timeout", `${this.name} has not answered. It may still do it.`);
    });
  }

  /** Checks both channels. Call it when the page or the network is back. */
  wake(): void {
    this.connection.wake();
    this.files.wake();
  }

  /** Dials both channels at this relay from now on, if it is another. */
  switchRelay(origin: string): void {
    if (origin === this.relay.peek()) return;
    this.relay.value = origin;
    this.connection.redial();
    this.files.redial();
  }

  /** Closes both channels for good. */
  stop(): void {
    this.#stopListing();
    this.#stopDescribing();
    this.connection.stop();
    this.files.stop();
  }

  #describeTerminal(channel: Channel | undefined): void {
    if (channel && supports(this.welcome.value, "terminal")) describeTerminal(channel);
  }

  #receive(message: DaemonMessage): void {
    if (message.type === "welcome") this.#onWelcome(message);
    else if (message.type === "sessions") this.sessions.value = message.sessions;
    else if (message.type === "agents") this.agents.value = message.agents;
    else if (message.type === "sessionChanges")
      this.sessions.value = applyListChanges(this.sessions.peek() ?? [], message);
    else if (message.type === "agentChanges")
      this.agents.value = applyListChanges(this.agents.peek(), message);
    else if (message.type === "previewChanges") this.previews.apply(message.previews);
    else if (message.type === "devices") this.#onDevices(message.devices);
    else if (message.type === "error") this.lastErrorEvent.value = message;
    else if (message.type === "paired" && message.yours) this.invitedDevice.value = message.device;
  }

  #onWelcome(welcome: Welcome): void {
    this.welcome.value = welcome;
    // An older daemon may have replaced the one that listed them.
    if (!supports(welcome, "agents")) this.agents.value = [];
    if (supports(welcome, "send")) {
      this.connection.ready().then(
        (channel) => channel.readClock(),
        () => {},
      );
    }
  }

  /** A pairing that was made with an older app or daemon lacks this device's description. */
  #describeDevice(devices: DescribedDevice[]): void {
    const channel = this.connection.channel.peek();
    const own = devices.find(({ id }) => id === this.pairing.deviceId);
    if (own?.installId || channel === this.#describedOn) return;
    if (!supports(channel?.welcome, "origins")) return;
    this.#describedOn = channel;
    this.request({ type: "describeDevice", ...describeThisDevice() }).catch(() => {});
  }

  /** Also revokes this browser's earlier pairings with the machine, whose keys it no longer has. */
  #onDevices(devices: DescribedDevice[]): void {
    this.devices.value = this.lastDevices.value = devices;
    this.#describeDevice(devices);
    for (const { id } of devices) {
      if (!this.pairing.earlierIds?.includes(id)) continue;
      // If this fails, the device is in the next list too.
      this.request({ type: "revoke", id }).catch(() => {});
    }
  }
}
