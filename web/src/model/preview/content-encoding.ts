/** Unpacks a response that a server compressed unasked. A browser doesn't do that for a worker's. */

import type { Bytes } from "../../protocol/bytes";
import { fieldOf, lacksBody } from "../../protocol/http/messages";
import { SiteError, type SiteResponse } from "./site";

/** Throws a `SiteError` for an encoding that this browser can't unpack. */
export function decoded(
  response: SiteResponse & { body: AsyncIterator<Bytes> },
  method: string,
): SiteResponse {
  const encoding = fieldOf(response.headers, "content-encoding")?.toLowerCase() || "identity";
  if (encoding === "identity" || lacksBody(method, response.status)) return response;
  let unpacker;
  try {
    unpacker = new DecompressionStream((encoding === "br" ? "brotli" : encoding) as "gzip");
  } catch {
    throw new SiteError("Can't be shown", `This browser can't unpack “${encoding}” in a preview.`);
  }
  const packed = new ReadableStream<BufferSource>({
    async pull(controller) {
      const next = await response.body.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
  });
  const headers = response.headers.filter(([name]) => !/^content-(encoding|length)$/.test(name));
  return { ...response, headers, body: chunksOf(packed.pipeThrough(unpacker)) };
}

/** Safari can't iterate over a stream. */
export async function* chunksOf(stream: ReadableStream<Bytes>): AsyncGenerator<Bytes> {
  const reader = stream.getReader();
  for (let next; !(next = await reader.read()).done;) yield next.value;
}
