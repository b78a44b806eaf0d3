// Starts each target's corpus from the golden vectors, or from examples.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const vectors = JSON.parse(readFileSync(new URL("../spec/vectors.json", import.meta.url)));
const { relay, noise } = vectors;
const bytes = (hex) => Buffer.from(hex, "hex");
const counted = (hex, width) => (hex.length / 2).toString(16).padStart(2 * width, "0") + hex;
const partsOf = (link) => Buffer.from(link.split("#2.")[1], "base64url").subarray(0, -4);
const recordsOf = ({ records }) => bytes(records.map((hex) => counted(hex, 1)).join(""));
const [requests, others] = ["requests", "others"].map((name) =>
  readFileSync(new URL(`../holder/src/fuzzing/${name}.jsonl`, import.meta.url), "utf8")
    .trim()
    .split("\n"),
);
const OUTPUT = "text\r\v\x1b[1m漢字\x1b]7;file:///a\x07\r\v".repeat(4);

const seeds = {
  frames: vectors.frames.map((it) => bytes(relay.streamHeaders[0].bytes + counted(it.bytes, 4))),
  handshakes: [relay.hello, relay.challenge, relay.proof, noise.channel.message1].map(bytes),
  holder_packets: [...requests, ...others].map((json) =>
    bytes(counted(Buffer.from(json).toString("hex"), 4)),
  ),
  holder_requests: [...requests, requests.join(`\t${OUTPUT}\n`)].map(
    (lines) => `{"type":"input"}\t${OUTPUT}\n${lines}\t${OUTPUT}`,
  ),
  links: [
    relay.joinLink,
    relay.machine,
    "https://[::1]:8443",
    vectors.pairingLinks[0].url,
    ...vectors.appLinks.flatMap(({ url }) => [url, partsOf(url)]),
  ],
  records: vectors.records.map(recordsOf),
  repeats: [bytes(relay.repeat), bytes(relay.repeatOnUplink), relay.firstFrameWord],
  start: [bytes(vectors.start.bytes).subarray(4), "abHM"],
  wire: ["clientMessages", "daemonMessages", "searchRequests", "terminalRequests"]
    .flatMap((list) => vectors[list])
    .map((it) => JSON.stringify(it)),
  zstd_records: [...vectors.zstdRecords, ...vectors.badZstdRecords].map(recordsOf),
};

for (const [target, inputs] of Object.entries(seeds)) {
  const corpus = new URL(`corpus/${target}/`, import.meta.url);
  mkdirSync(corpus, { recursive: true });
  inputs.forEach((input, index) => writeFileSync(new URL(`vector-${index}`, corpus), input));
}
