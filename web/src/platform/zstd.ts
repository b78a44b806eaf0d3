/**
 * Decodes zstd streams with the reference library, compiled to WebAssembly. This module is large,
 * so it is loaded only with a channel for files.
 */

// Only the package's WebAssembly is used. Its own wrapper loads that from a `data:` URL, which our
// content security policy forbids, and loops for ever on a broken stream.
import wrapper from "../../node_modules/zstddec/dist/zstddec-stream.mjs?raw";
import type { Bytes } from "../protocol/bytes";
import * as limits from "../protocol/generated/limits";
import type { BeginZstd } from "../protocol/records";

/** The C functions that are used. Pointers and sizes are numbers. */
interface Library {
  memory: WebAssembly.Memory;
  malloc(size: number): number;
  ZSTD_createDCtx(): number;
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

/** The size of `ZSTD_inBuffer` and `ZSTD_outBuffer`: a pointer, a size and a position. */
const BUFFER_STRUCT = 12;

let compiled: Promise<WebAssembly.Module> | undefined;

/** Rejects if the browser has no WebAssembly, as in Safari's Lockdown Mode. */
export async function loadZstd(): Promise<BeginZstd> {
  const module = await (compiled ??= WebAssembly.compile(embeddedModule()));
  // Each stream has an instance of its own, so that its memory goes when the stream does.
  return async () => {
    const imports = { env: { emscripten_notify_memory_growth() {} } };
    const { exports } = await WebAssembly.instantiate(module, imports);
    return decoderIn(exports as unknown as Library);
  };
}

function decoderIn(library: Library): (compressed: Bytes) => Bytes | undefined {
  const context = library.ZSTD_createDCtx();
  const [input, output] = [library.malloc(BUFFER_STRUCT), library.malloc(BUFFER_STRUCT)];
  const [from, to] = [library.malloc(limits.MESSAGE), library.malloc(limits.MESSAGE + 1)];
  // A view is made at each use, because the buffer is replaced when the memory grows.
  const fields = (at: number): Uint32Array => new Uint32Array(library.memory.buffer, at, 3);

  return (compressed) => {
    new Uint8Array(library.memory.buffer).set(compressed, from);
    fields(input).set([from, compressed.length, 0]);
    fields(output).set([to, limits.MESSAGE + 1, 0]);
    // An error is negative. Zero means that the frame has ended, which a stream's never does.
    if (library.ZSTD_decompressStream(context, output, input) <= 0) return undefined;
    return new Uint8Array(library.memory.buffer, to, fields(output)[2]).slice();
  };
}

/** The module is a string of base64, which begins as every WebAssembly file does. */
function embeddedModule(): Bytes {
  const text = atob(/AGFzbQ[\w+/]+/.exec(wrapper)?.[0] ?? "");
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}
