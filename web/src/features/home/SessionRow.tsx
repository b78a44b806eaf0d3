/** One session in the list. */

import type { FunctionComponent, JSX } from "preact";
import { useState } from "preact/hooks";
import { followLink, route, sessionUrl } from "../../platform/routes";
import { Icon } from "../../ui/Icon";
import { ActivityMarks, Summary } from "./Activity";
import type { SessionInfo } from "../../protocol/messages";
import { ago, hasPreview, nameOf, previewLines } from "../../model/describe";
import type { SessionModel } from "../../model/session";
import { SessionFacts } from "../../ui/SessionFacts";
import { isQuiet } from "../../model/draft/notes";
import type { Draft } from "../../model/draft/draft";

/** The sheet that a row's "more" button opens. */
export type RowMenu = FunctionComponent<{
  session: SessionModel;
  info: SessionInfo;
  onClose: () => void;
}>;

/** What a row shows of its agent's open question. */
export type RowQuestion = FunctionComponent<{ session: SessionModel }>;

interface Props {
  session: SessionModel;
  /** The session's entry in the daemon's list. */
  info: SessionInfo;
  /** The time in milliseconds. */
  now: number;
  /** The last lines of its screen. */
  preview?: string[];
  Menu: RowMenu;
  Question: RowQuestion;
}

/** A link to the session, with its state, a preview or a question, and a button for its menu. */
export function SessionRow(props: Props): JSX.Element {
  const { session, info, now, preview = [], Menu, Question } = props;
  const { machine, agent } = session;
  const [menu, setMenu] = useState(false);
  const name = nameOf(info, agent);
  const open = route.value.page === "session" && route.value.sessionId === session.id;
  const lines = hasPreview(info, agent) ? previewLines(preview, 3) : [];
  // The session's own page has the card too, and beside the list one is enough.
  const hasCard = !open && session.openQuestion.question.value !== undefined;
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
          <ActivityMarks info={info} agent={agent} />
          <time>{ago(info.lastActive, now)}</time>
        </span>
        <SessionFacts machine={machine} info={info} />
        {!hasCard && <Summary info={info} agent={agent} />}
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
      {!open && <Question session={session} />}
      {menu && <Menu session={session} info={info} onClose={() => setMenu(false)} />}
    </li>
  );
}

/** What the message box would be saying, if the session were open. */
function DraftSummary({ draft }: { draft: Draft }): JSX.Element | null {
  const note = draft.note.value;
  if (draft.wait.value) return <span class="draft-news clip">A message is waiting.</span>;
  return note && !isQuiet(note) ? <span class="draft-news clip">{draft.noteText}</span> : null;
}
