// Starts each target's corpus from the golden vectors.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const vectors = JSON.parse(readFileSync(new URL("../spec/vectors.json", import.meta.url)));
const { relay, noise } = vectors;
const bytes = (hex) => Buffer.from(hex, "hex");
const counted = (hex, width) => (hex.length / 2).toString(16).padStart(2 * width, "0") + hex;
const partsOf = (link) => Buffer.from(link.split("#2.")[1], "base64url").subarray(0, -4);

const seeds = {
  frames: vectors.frames.map((it) => bytes(relay.streamHeaders[0].bytes + counted(it.bytes, 4))),
  handshakes: [relay.hello, relay.challenge, relay.proof, noise.channel.message1].map(bytes),
  links: [
    relay.joinLink,
    relay.machine,
    "https://[::1]:8443",
    vectors.pairingLinks[0].url,
    ...vectors.appLinks.flatMap(({ url }) => [url, partsOf(url)]),
  ],
  records: vectors.records.map((it) => bytes(it.records.map((hex) => counted(hex, 1)).join(""))),
  start: [bytes(vectors.start.bytes).subarray(4), "abHM"],
  wire: ["clientMessages", "daemonMessages", "searchRequests", "terminalRequests"]
    .flatMap((list) => vectors[list])
    .map((it) => JSON.stringify(it)),
};

for (const [target, inputs] of Object.entries(seeds)) {
  const corpus = new URL(`corpus/${target}/`, import.meta.url);
  mkdirSync(corpus, { recursive: true });
  inputs.forEach((input, index) => writeFileSync(new URL(`vector-${index}`, corpus), input));
}
