/**
 * Assembles a session's page from its features: the terminal, the ways to type, uploads and the
 * reader. This file and all that it imports load apart from the list.
 */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { Reader, ReaderPane } from "../features/reader";
import { SessionPage } from "../features/session/SessionPage";
import type { MountedTerminal } from "../features/session/mounted-terminal";
import { MessageBox } from "../features/typing/MessageBox";
import { DraftNote, UpgradeNote } from "../features/typing/DraftNote";
import { KeyBar } from "../features/typing/KeyBar";
import { Keyboard } from "../features/typing/keyboard";
import { AttachButton, UploadList } from "../features/upload/Attach";
import type { SessionModel } from "../model/session";
import { touchFirst } from "../platform/storage/preferences";

/** A session's whole page. It serves one session only, so give it a `key`. */
export function SessionWorkspace({ session }: { session: SessionModel }): JSX.Element {
  const reader = useMemo(() => new Reader(session), []);
  useLayoutEffect(() => reader.start(), []);
  return (
    <SessionPage
      session={session}
      newKeyboard={(terminal) => new Keyboard(terminal)}
      claimTap={(cell) => reader.tap(cell)}
      onOpenFiles={() => reader.openFiles()}
      onOpenFile={(path) => reader.open({ kind: "file", path })}
      controls={(terminal) => <Controls session={session} terminal={terminal} />}
      noteAfterEnd={<DraftNote draft={session.draft} />}
    >
      <ReaderPane reader={reader} />
    </SessionPage>
  );
}

interface ControlsProps {
  session: SessionModel;
  terminal: MountedTerminal<Keyboard>;
}

/** What is under the terminal of a running session. */
function Controls({ session, terminal }: ControlsProps): JSX.Element {
  const { machine, draft, uploads } = session;
  const { keyboard } = terminal;
  return (
    <>
      {/* Notes go above the keys, which must not move under a finger when a note comes or goes. */}
      {!draft.wait.value && !draft.note.value && <UpgradeNote machine={machine} />}
      <DraftNote
        draft={draft}
        pressEnter={machine.online ? () => keyboard.press("\r") : undefined}
      />
      <UploadList uploads={uploads} />
      {touchFirst && <KeyBar keyboard={keyboard} />}
      <MessageBox
        draft={draft}
        keyboard={keyboard}
        sendContext={() => terminal.sendContext()}
        onSend={() => {
          terminal.fit();
          terminal.view.jumpToEnd();
        }}
      >
        <AttachButton uploads={uploads} />
      </MessageBox>
    </>
  );
}
