/** Vite shows a compiler's error in an overlay and not on the console, so we read it off its WebSocket. */

interface Failure {
  message?: unknown;
  id?: unknown;
  frame?: unknown;
}

/** The error that `data`, a message on a socket that asked for `protocols`, reports, if it does. */
export function viteError(protocols: string[], data: unknown): string | undefined {
  if (!protocols.includes("vite-hmr") || typeof data !== "string") return undefined;
  try {
    const { type, err } = JSON.parse(data) as { type?: unknown; err: Failure };
    if (type !== "error") return undefined;
    const lines = [err.id, err.message, err.frame].filter((it) => it && typeof it === "string");
    return `[vite] ${lines.join("\n")}`;
  } catch {
    return undefined;
  }
}
