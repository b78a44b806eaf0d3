/** The shim's connection to the app. */

import { isLoopback, portOf } from "../../protocol/loopback";
import type { FromShim, ShimSettings, ToShim, WindowMessage } from "../../protocol/preview";

/** The app writes this ahead of the shim's code. */
declare const SETTINGS: ShimSettings;

/** What the app has said about this document. */
export const settings = SETTINGS;

const { port1: port, port2 } = new MessageChannel();
const { request, cookieChanges } = settings;
top?.postMessage(
  { type: "document", request, cookieChanges } satisfies WindowMessage,
  settings.app,
  [port2],
);
port.start();

/** Sends the app a message. */
export const tell = (message: FromShim): void => port.postMessage(message);

/** Calls `listener` with each of the app's messages. */
export function listen(listener: (message: ToShim, ports: MessagePort[]) => void): void {
  port.addEventListener("message", ({ data, ports }) => listener(data as ToShim, [...ports]));
}

/** Whether `url` means the previewed server. Pages also join their own host name to its port. */
export function meansServer(url: URL): boolean {
  if (!/^(?:http|ws)s?:$/.test(url.protocol)) return false;
  const isOurHost = url.hostname === location.hostname || isLoopback(url);
  return url.host === location.host || (isOurHost && portOf(url) === settings.port);
}
