/** Stands in for something that the machine hasn't sent yet. */

import type { JSX } from "preact";
import { Loading } from "../../../ui/viewers/controls";
import { usePage } from "../page-parts";

/** Offline a spinner would promise too much. The request goes out when the connection is back. */
export function Waiting(): JSX.Element {
  if (usePage().reader.session.machine.online) return <Loading />;
  return <p class="empty small">Waiting for the connection…</p>;
}
