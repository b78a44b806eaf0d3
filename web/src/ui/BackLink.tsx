/** The arrow at the left of a page's header. */

import type { JSX } from "preact";
import { Icon } from "./Icon";
import { HOME_URL, followLink } from "../platform/routes";

/** Leads to the list. It is hidden on a wide window, where the list is beside the page. */
export function BackLink(): JSX.Element {
  return <BackButton href={HOME_URL} label="All sessions" class="back" />;
}

interface Props {
  href: string;
  label: string;
  class?: string;
}

/** Leads back to `href`. Unlike other buttons, it may be tapped twice in quick succession. */
export function BackButton({ href, label, class: extra = "" }: Props): JSX.Element {
  return (
    <a class={`icon-button ${extra}`} href={href} aria-label={label} data-back onClick={followLink}>
      <Icon name="back" />
    </a>
  );
}
