/** One session in the list. */

import type { FunctionComponent, JSX } from "preact";
import { useState } from "preact/hooks";
import { followLink, route, sessionUrl } from "../../platform/routes";
import { Icon } from "../../ui/Icon";
import { ActivityMarks, WhyWaiting } from "./Activity";
import type { SessionInfo } from "../../protocol/messages";
import { ago, nameOf, previewLines } from "../../model/describe";
import type { SessionModel } from "../../model/session";
import { SessionFacts } from "../../ui/SessionFacts";
import type { Draft } from "../../model/draft/draft";

/** The sheet that a row's "more" button opens. */
export type RowMenu = FunctionComponent<{
  session: SessionModel;
  info: SessionInfo;
  onClose: () => void;
}>;

interface Props {
  session: SessionModel;
  /** The session's entry in the daemon's list. */
  info: SessionInfo;
  /** The last lines of its screen. */
  preview?: string[];
  Menu: RowMenu;
}

/** A link to the session, with its state, a preview and a button for its menu. */
export function SessionRow({ session, info, preview = [], Menu }: Props): JSX.Element {
  const { machine } = session;
  const [menu, setMenu] = useState(false);
  const name = nameOf(info);
  const open = route.value.page === "session" && route.value.sessionId === session.id;
  const lines = previewLines(preview, 3);
  return (
    <li class="session-row card">
      <a
        href={sessionUrl(machine.id, session.id)}
        aria-current={open ? "page" : undefined}
        onClick={followLink}
      >
        <span class="session-heading">
          <strong class="clip">{name}</strong>
          {info.pinned && (
            <span role="img" aria-label="Pinned">
              <Icon name="pin" size={15} />
            </span>
          )}
          <ActivityMarks info={info} />
          <time>{ago(info.lastActive, Date.now())}</time>
        </span>
        <SessionFacts machine={machine} info={info} />
        <WhyWaiting info={info} />
        <DraftSummary draft={session.draft} />
        {lines.length > 0 && (
          <span class="preview" aria-hidden="true">
            {lines.map((line, index) => (
              <span key={index}>{line}</span>
            ))}
          </span>
        )}
      </a>
      <button class="icon-button" aria-label={`Actions for ${name}`} onClick={() => setMenu(true)}>
        <Icon name="more" />
      </button>
      {menu && <Menu session={session} info={info} onClose={() => setMenu(false)} />}
    </li>
  );
}

/** What the message box would be saying, if the session were open. */
function DraftSummary({ draft }: { draft: Draft }): JSX.Element | null {
  const note = draft.note.value;
  if (draft.wait.value) return <span class="draft-news clip">A message is waiting.</span>;
  return note && note.kind !== "key" ? <span class="draft-news clip">{note.text}</span> : null;
}
