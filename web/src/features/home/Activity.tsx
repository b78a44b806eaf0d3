/** Shows in a row of the list whether the session works, waits or is muted. */

import type { JSX } from "preact";
import { DEFAULT_NOTICE } from "../../protocol/generated/constants";
import { Icon } from "../../ui/Icon";
import type { SessionInfo } from "../../protocol/messages";

/** The marks beside a session's name. */
export function ActivityMarks({ session }: { session: SessionInfo }): JSX.Element {
  const { activity, muted } = session;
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

/** Why it waits, unless the row already says how it ended. */
export function Notice({
  session,
  ending,
}: {
  session: SessionInfo;
  ending?: string;
}): JSX.Element {
  const { notice } = session;
  const isNews = notice && notice !== ending && notice !== DEFAULT_NOTICE;
  return <>{isNews && <span class="session-notice">{notice}</span>}</>;
}
