/** The button that starts and stops following a file. */

import type { JSX } from "preact";
import { ToolButton } from "../controls";
import type { Pager } from "../text/source";

/** Is pressed while the file is followed. */
export function FollowButton({ pager }: { pager: Pager }): JSX.Element {
  const following = pager.following.value;
  const toggle = (): void => (following ? pager.stop() : void pager.follow());
  return <ToolButton icon="follow" label="Follow" pressed={following} onClick={toggle} />;
}
