/**
 * Assembles a session's page from its features: the terminal, an agent's conversation and
 * questions, the ways to type, uploads and the reader.
 * This file and all that it imports load apart from the list.
 */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { DecisionBadge } from "../features/agents/DecisionBadge";
import { SessionQuestion } from "../features/agents/SessionQuestion";
import { ConversationView, TurnBar, preloadConversation } from "../features/conversation";
import { PortRows, Reader, ReaderPane } from "../features/reader";
import { SessionPage } from "../features/session/SessionPage";
import type { MountedTerminal } from "../features/session/mounted-terminal";
import { preferredView, useViewChoice } from "../features/session/view";
import { MessageBox } from "../features/typing/MessageBox";
import { DraftNote, UpgradeNote } from "../features/typing/DraftNote";
import { KeyBar } from "../features/typing/KeyBar";
import { QuickReplies } from "../features/typing/QuickReplies";
import { Keyboard } from "../features/typing/keyboard";
import { AttachButton } from "../features/upload/Attach";
import { UploadList } from "../features/upload/UploadList";
import { ConversationFeed } from "../model/conversation/feed";
import type { SendContext } from "../model/draft/draft";
import type { SessionModel } from "../model/session";
import { touchFirst } from "../platform/storage/preferences";
import { pageVisible } from "../platform/visibility";

// After a reload, the view's code then comes while the machine is still being dialled.
if (preferredView.peek() === "conversation") preloadConversation();

/** A session's whole page. It serves one session only, so give it a `key`. */
export function SessionWorkspace({ session }: { session: SessionModel }): JSX.Element {
  const reader = useMemo(() => new Reader(session), []);
  useLayoutEffect(() => reader.start(), []);
  const choice = useViewChoice(session);
  const feed = useMemo(
    () =>
      new ConversationFeed(session.id, {
        channel: () =>
          choice.view.value === "conversation" && pageVisible.value
            ? session.machine.connection.channel.value
            : undefined,
        conversation: () => session.agent?.conversation,
      }),
    [],
  );
  useLayoutEffect(() => () => feed.dispose(), []);
  const hasAgent = session.agent !== undefined;
  useLayoutEffect(() => void (hasAgent && preloadConversation()), [hasAgent]);
  const conversing = choice.view.value === "conversation";
  const showTerminal = (): void => choice.show("terminal");
  return (
    <SessionPage
      session={session}
      choice={choice}
      conversation={(find) => (
        <ConversationView
          {...find}
          session={session}
          feed={feed}
          paths={reader.textLinks}
          onShowTerminal={showTerminal}
        />
      )}
      badge={<DecisionBadge session={session} />}
      overlay={
        <SessionQuestion session={session} onShowTerminal={conversing ? showTerminal : undefined} />
      }
      newKeyboard={(terminal) => new Keyboard(terminal)}
      claimTap={(cell) => reader.tap(cell)}
      menuRows={(closeMenu) => <PortRows reader={reader} onOpen={closeMenu} />}
      onOpenFiles={() => reader.openFiles()}
      onOpenFile={(path) => reader.open({ kind: "file", path })}
      controls={(terminal) => (
        <Controls
          session={session}
          terminal={terminal}
          conversing={conversing}
          onShowTerminal={showTerminal}
        />
      )}
      noteAfterEnd={<DraftNote draft={session.draft} />}
    >
      <ReaderPane reader={reader} />
    </SessionPage>
  );
}

interface ControlsProps {
  session: SessionModel;
  terminal: MountedTerminal<Keyboard>;
  /** The conversation hides the terminal. */
  conversing: boolean;
  onShowTerminal: () => void;
}

/** What is under the terminal or the conversation of a running session. */
function Controls({ session, terminal, conversing, onShowTerminal }: ControlsProps): JSX.Element {
  const { machine, draft, uploads } = session;
  // A key for a hidden terminal could answer a dialog that the user has not seen.
  const keyboard = conversing ? undefined : terminal.keyboard;
  // Offline, the agent's state is an old one.
  const working = machine.online && session.agent?.state === "working";
  const sendContext = (): SendContext => terminal.sendContext();
  const onSend = (): void => {
    terminal.fit();
    terminal.view.jumpToEnd();
  };
  return (
    <>
      {/* Notes go above the keys, which must not move under a finger when a note comes or goes. */}
      {!draft.wait.value && !draft.note.value && <UpgradeNote machine={machine} />}
      <DraftNote
        draft={draft}
        pressEnter={machine.online && keyboard ? () => keyboard.press({ key: "Enter" }) : undefined}
        onShowTerminal={conversing ? onShowTerminal : undefined}
      />
      <UploadList uploads={uploads} />
      {conversing && working ? (
        <TurnBar session={session} />
      ) : (
        <QuickReplies session={session} sendContext={sendContext} onSend={onSend} />
      )}
      {touchFirst && keyboard && <KeyBar keyboard={keyboard} />}
      <MessageBox
        draft={draft}
        keyboard={keyboard}
        session={session}
        sendContext={sendContext}
        onSend={onSend}
      >
        <AttachButton uploads={uploads} />
      </MessageBox>
    </>
  );
}
