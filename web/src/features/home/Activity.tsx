/** Shows in a row of the list whether the session works, waits or is muted. */

import type { JSX } from "preact";
import { Icon } from "../../ui/Icon";
import type { SessionInfo } from "../../protocol/messages";
import { whyWaiting } from "../../model/describe";

/** The marks beside a session's name. */
export function ActivityMarks({ info }: { info: SessionInfo }): JSX.Element {
  const { activity, muted } = info;
  return (
    <>
      {muted && (
        <span class="muted-mark" role="img" aria-label="Muted">
          <Icon name="bellOff" size={15} />
        </span>
      )}
      {activity === "waiting" && <span class="activity waiting-for-you">Waiting for you</span>}
      {activity === "working" && <span class="activity working">Working</span>}
    </>
  );
}

/** Why the session waits, unless the row says the same in its mark or in how the session ended. */
export function WhyWaiting({ info }: { info: SessionInfo }): JSX.Element {
  const reason = whyWaiting(info);
  return <>{reason && <span class="session-notice">{reason}</span>}</>;
}
