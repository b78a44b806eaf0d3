/** A TCP proxy in front of a relay, which fails as a phone's network does. */

import { once } from "node:events";
import { connect, createServer } from "node:net";

export async function startGate(host, target) {
  const links = new Set();
  let shut = false;
  let delayMs = 0;
  const later = (step) => (delayMs > 0 ? setTimeout(step, delayMs) : step());

  const server = createServer({ noDelay: true }, (phone) => {
    if (shut) return phone.destroy();
    const relay = connect({ port: target, host, noDelay: true });
    const link = {
      phone,
      up: true,
      down: true,
      end: () => [phone, relay].forEach((s) => s.destroy()),
    };
    links.add(link);
    phone.on("data", (bytes) => later(() => link.up && relay.write(bytes)));
    relay.on("data", (bytes) => later(() => link.down && phone.write(bytes)));
    phone.on("error", link.end).on("close", () => links.delete(link) && link.up && relay.end());
    relay.on("error", link.end).on("close", () => link.down && phone.end());
  });
  await once(server.listen(0, host), "listening");

  const gate = {
    port: server.address().port,
    /** Connections that are open now look open, and carry nothing more in these directions. */
    deaden({ up = true, down = true } = {}) {
      for (const link of links) Object.assign(link, { up: !up, down: !down });
    },
    /** Holds back what is sent from now on, each way. Lower it only with no connection open. */
    delay: (ms) => void (delayMs = ms),
    /** Keeps what is sent on the open connections from the relay, until the result is called. */
    hold() {
      const held = [...links].map(({ phone }) => phone.pause());
      return () => held.forEach((phone) => phone.resume());
    },
    /** Ends every connection, and refuses new ones until `open`. */
    shut() {
      shut = true;
      for (const link of links) link.end();
    },
    open: () => void (shut = false),
    close() {
      gate.shut();
      server.close();
    },
  };
  return gate;
}
