/** The two HTTP requests that the app makes of a relay: a health check, and a pairing. */

import type { Bytes } from "../../protocol/bytes";
import { type Cause, Disconnected } from "../../protocol/errors";
import { PAIRING_BODY } from "../../protocol/generated/limits";
import { websocketDialler } from "./websocket";

const HEALTH_TIMEOUT_MS = 8000;
const PAIRING_TIMEOUT_MS = 20_000;

const STATUS_CAUSES: Record<number, Cause> = {
  429: "busy",
  503: "machineOffline",
  504: "machineOffline",
};

/** `outdated`: the relay runs, but lets no app from another origin read its answers. */
export type RelayHealth = "ready" | "outdated" | "down";

/** Whether a pairing's answer could be read. If not, the pairing would spend its link for nothing. */
export async function checkRelay(origin: string, machineId: string): Promise<RelayHealth> {
  const isReadable = async (): Promise<boolean> =>
    (await ask(`${origin}/healthz`, HEALTH_TIMEOUT_MS))?.ok ?? false;
  if (origin === location.origin || (await isReadable())) return "ready";
  // A missing CORS header looks just like a dead network. A `no-cors` request would tell them apart,
  // but must follow redirects. A WebSocket follows none, and every relay accepts one.
  if (!(await acceptsWebSocket(origin, machineId))) return "down";
  // The network may have come back in between.
  return (await isReadable()) ? "ready" : "outdated";
}

/** Sends a pairing request, and gives the daemon's answer or rejects with `Disconnected`. */
export async function postPairing(origin: string, machineId: string, body: Bytes): Promise<Bytes> {
  const response = await ask(`${origin}/api/pair/${machineId}`, PAIRING_TIMEOUT_MS, body);
  if (!response?.ok) throw new Disconnected(STATUS_CAUSES[response?.status ?? 0] ?? "relayDown");
  const reader = response.body?.getReader();
  const answer: number[] = [];
  for (;;) {
    const read = await reader?.read().catch(() => Promise.reject(new Disconnected("relayDown")));
    if (!read?.value) return Uint8Array.from(answer);
    if (answer.length + read.value.length > PAIRING_BODY) {
      reader?.cancel().catch(() => {});
      throw new Disconnected("garbled", "the answer is too long");
    }
    answer.push(...read.value);
  }
}

/** A relay is trusted with nothing: it gets no cookie or referrer, and can send the app nowhere else. */
function ask(url: string, timeoutMs: number, body?: Bytes): Promise<Response | undefined> {
  return fetch(url, {
    method: body ? "POST" : "GET",
    body,
    credentials: "omit",
    redirect: "error",
    referrerPolicy: "no-referrer",
    cache: "no-store",
    signal: AbortSignal.timeout(timeoutMs),
  }).catch(() => undefined);
}

function acceptsWebSocket(origin: string, machineId: string): Promise<boolean> {
  return websocketDialler(origin)(machineId, AbortSignal.timeout(HEALTH_TIMEOUT_MS)).then(
    (transport) => {
      transport.close();
      return true;
    },
    () => false,
  );
}
