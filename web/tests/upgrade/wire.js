/** Attachments and uploads through `transom wire`, as a program written for the release makes them. */

import { onTestFinished } from "vitest";
import { until } from "../browser/harness/index.js";

const FRAME = { input: 1, upload: 3 };

/** `machine.wire`, closed when the test ends. */
export function openWire(machine, ...flags) {
  const wire = machine.wire(...flags);
  onTestFinished(wire.close);
  return wire;
}

/** Attaches to a session. `output` is all that has arrived for it, including any snapshot. */
export async function attach(wire, request) {
  const { ref, type, msg } = await wire.ask({ type: "attach", ...request });
  if (type !== "attached") throw new Error(`Not attached: ${msg}`);
  const frames = () => wire.received.filter((line) => line.ref === ref && line.data);
  return {
    output: () => `${Buffer.concat(frames().map(({ data }) => Buffer.from(data, "base64")))}`,
    type: (keys) => wire.send({ frame: FRAME.input, ref, data: btoa(keys) }),
    resize: (cols, rows) => wire.send({ type: "resize", ref, cols, rows }),
  };
}

/** Uploads a short text, and returns its path in the inbox. */
export async function upload(wire, name, text) {
  const { ref } = await wire.ask({ type: "upload", name, size: text.length });
  wire.send({ frame: FRAME.upload, ref, data: btoa(text) });
  const isDone = (line) => line.type === "uploaded" && line.ref === ref;
  return (await until(() => wire.received.find(isDone), `the upload of ${name}`)).path;
}
