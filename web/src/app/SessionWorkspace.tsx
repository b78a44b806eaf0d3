/**
 * Assembles a session's page from its features: the terminal, the ways to type, uploads and the
 * reader. This file and all that it imports load apart from the list.
 */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { effect, untracked } from "@preact/signals";
import { Reader, ReaderPane } from "../features/reader";
import { SessionPage } from "../features/session/SessionPage";
import type { MountedTerminal } from "../features/session/mounted-terminal";
import { MessageBox } from "../features/typing/MessageBox";
import { DraftNote, UpgradeNote } from "../features/typing/DraftNote";
import { KeyBar } from "../features/typing/KeyBar";
import { Keyboard } from "../features/typing/keyboard";
import { Attach, UploadList } from "../features/upload/Attach";
import type { SessionModel } from "../model/session";
import { touchFirst } from "../platform/storage/preferences";

/** Give it a `key`, so that another session gets a new one. */
export function SessionWorkspace({ session }: { session: SessionModel }): JSX.Element {
  const reader = useMemo(() => new Reader(session.machine, session.id), []);
  useLayoutEffect(() => connectReader(session, reader), []);
  return (
    <SessionPage
      session={session}
      newKeyboard={(terminal) => new Keyboard(terminal)}
      claimTap={(cell) => reader.taps.peek()?.tap(cell) ?? false}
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
        <Attach uploads={uploads} />
      </MessageBox>
    </>
  );
}

/** Ties the reader to the session's model. Returns what undoes that, and ends the reader. */
function connectReader(session: SessionModel, reader: Reader): () => void {
  const cleanups = [
    reader.covering.subscribe((covering) => (session.presence.covered.value = covering)),
    // A notification that offers no file is about the terminal, so the reader gets out of its way.
    session.notificationTap.subscribe((tap) => {
      if (!tap || tap.offer !== undefined) return;
      session.notificationTap.value = undefined;
      reader.pages.close();
    }),
    effect(() => {
      const attachment = session.terminal?.attachment;
      if (!attachment) return;
      const { terminal } = attachment.screen.value;
      untracked(() => reader.attach(terminal, () => attachment.fetchHistory()));
    }),
    () => reader.dispose(),
  ];
  return () => cleanups.forEach((cleanup) => cleanup());
}
