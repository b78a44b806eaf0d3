/** Transports and requests, against browsers and machines that misbehave. */

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { FileChannel } from "../../src/client/files/channel";
import { Machine } from "../../src/client/machine";
import { raceTransports } from "../../src/client/race-transports";
import { websocketDialler } from "../../src/platform/transports/websocket";
import { Disconnected } from "../../src/protocol/errors";
import { fakeDaemon } from "./fake-daemon.js";

let sockets;

beforeEach(() => {
  sockets = [];
  vi.stubGlobal(
    "WebSocket",
    class {
      static CONNECTING = 0;
      static OPEN = 1;
      readyState = 0;
      constructor() {
        sockets.push(this);
      }
      close() {
        this.closedWhileConnecting ||= this.readyState === 0;
        this.readyState = 3;
      }
      open() {
        this.readyState = 1;
        this.onopen();
      }
    },
  );
});
afterEach(() => vi.unstubAllGlobals().useRealTimers());

const BROWSERS = {
  /** Once a connecting socket has been closed, no other opens. */
  "Apple Computer, Inc.": () => !sockets.some((it) => it.closedWhileConnecting),
  /** A socket waits until no earlier one is connecting. */
  "Google Inc.": (socket) => sockets.find((it) => it.readyState === 0) === socket,
};

test.each(Object.keys(BROWSERS))(
  "in a browser by %s, a dial that is given up spoils no later one and is closed",
  async (vendor) => {
    vi.stubGlobal("navigator", { vendor });
    const dial = websocketDialler("https://relay.test");
    const attempt = new AbortController();
    const abandoned = dial("machine", attempt.signal);
    attempt.abort();
    await expect(abandoned).rejects.toBeInstanceOf(Disconnected);

    const next = dial("machine", new AbortController().signal);
    expect(BROWSERS[vendor](sockets[1])).toBe(true);
    for (const socket of sockets) if (socket.readyState === 0) socket.open();
    await next;
    expect(sockets.map(({ readyState }) => readyState)).toEqual([3, 1]);
  },
);

test("a machine that is silent on both transports doesn't cost the quicker one for good", async () => {
  let asleep = true;
  const way = (kind) => async () => ({
    kind,
    receive: async () => (asleep ? Promise.reject(new Disconnected("dropped")) : "frame"),
  });
  const dial = raceTransports(way("quicker"), way("reliable"));
  const attempt = async () => {
    const transport = await dial("machine", new AbortController().signal);
    await transport.receive().catch(() => {});
    return transport.kind;
  };
  for (let count = 0; count < 4; count++) await attempt();
  asleep = false;
  expect(await attempt()).toBe("quicker");
});

test("a request that is never answered on a live channel fails after 30 s", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const machine = new Machine(
    { machineId: "00", machineName: "desk" },
    () => () => new Promise(() => {}),
  );
  machine.stop();
  machine.connection.channel.value = fakeDaemon().channel;
  const failed = vi.fn();
  machine.request({ type: "list" }).catch(failed);
  await vi.advanceTimersByTimeAsync(29_000);
  expect(failed).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1000);
  expect(failed).toHaveBeenCalledWith(expect.objectContaining({ code: "timeout" }));
});

test("while the channel for files is dialled, only lookups take the main one", async () => {
  const [main, own] = [fakeDaemon(), fakeDaemon()];
  let open;
  const files = new FileChannel(
    () => new Promise((resolve) => (open = resolve)),
    () => main.channel,
  );
  const ask = (type) => files.request({ type }).catch(() => {});
  ["locate", "read"].forEach(ask);
  await main.settled();
  open(own.channel);
  await files.ready();
  ask("locateNames");
  await own.settled();
  files.stop();
  const asked = ({ sent }) => sent.map(({ type }) => type).filter((type) => type !== "hello");
  expect([asked(main), asked(own)]).toEqual([["locate"], ["read", "locateNames"]]);
});
