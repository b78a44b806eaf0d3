/** Leads to the list, where the list is not already on the screen. */

import type { JSX } from "preact";
import { Icon } from "./Icon";
import { HOME_URL, followLink } from "../platform/routes";

export function BackLink(): JSX.Element {
  return (
    <a
      class="icon-button back"
      href={HOME_URL}
      aria-label="All sessions"
      data-back
      onClick={followLink}
    >
      <Icon name="back" />
    </a>
  );
}
