/** One session in the list. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { followLink, route, sessionUrl } from "../../platform/routes";
import type { Machine } from "../../client/machine";
import { Icon } from "../../ui/Icon";
import { ActivityMarks, Notice } from "./Activity";
import type { Session } from "../../protocol/messages";
import { SessionMenu } from "../session/SessionMenu";
import { draftFor } from "../../model/draft/orphans";
import { ago, describeExit, nameOf, previewLines, shortPath } from "../../model/describe";

interface Props {
  machine: Machine;
  session: Session;
  preview?: string[];
}

export function SessionRow({ machine, session, preview = [] }: Props): JSX.Element {
  const [menu, setMenu] = useState(false);
  const name = nameOf(session);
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
          {session.pinned && (
            <span role="img" aria-label="Pinned">
              <Icon name="pin" size={15} />
            </span>
          )}
          <ActivityMarks session={session} />
          <time>{ago(session.lastActive, Date.now())}</time>
        </span>
        <SessionFacts machine={machine} session={session} />
        <Notice session={session} ending={session.exit && describeExit(session.exit)} />
        <DraftNews machine={machine} session={session} />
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
      {menu && <SessionMenu machine={machine} session={session} onClose={() => setMenu(false)} />}
    </li>
  );
}

/** What the message box would be saying, if the session were open. */
function DraftNews({ machine, session }: Props): JSX.Element | null {
  const draft = draftFor(machine, session.id);
  const note = draft.note.value;
  if (draft.wait.value) return <span class="draft-news clip">A message is waiting.</span>;
  return note && note.kind !== "key" ? <span class="draft-news clip">{note.text}</span> : null;
}

/** What runs in a session and where, or how it ended, without repeating its name. */
export function SessionFacts({ machine, session }: Props): JSX.Element {
  const { exit, foreground, cwd, title } = session;
  const directory = shortPath(cwd, machine.welcome.value?.home);
  const facts = [exit ? "" : foreground, directory, exit || title.includes(directory) ? "" : title];
  return (
    <span class="facts clip">
      {exit && <span class={exit.code === 0 ? "good" : "bad"}>{describeExit(exit)}</span>}
      {[...new Set(facts)].map(
        (fact) => fact && fact !== nameOf(session) && <span key={fact}>{fact}</span>,
      )}
    </span>
  );
}
