/** The message box: text is written with autocorrect and dictation, and then sent whole. */

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../../ui/Icon";
import { Sheet } from "../../ui/Sheet";
import { straightenTyped } from "../../ui/punctuation";
import { touchFirst } from "../../platform/storage/preferences";
import { keepFocus } from "../../ui/keep-focus";
import type { Draft, SendContext } from "../../model/draft/draft";
import { clearSent, sentMessages } from "../../model/draft/history";
import type { SessionModel } from "../../model/session";
import { FileSuggestions } from "./FileSuggestions";
import { QuickReplyEditor } from "./QuickReplies";
import { type Keyboard, belongsToInputMethod } from "./keyboard";
import { complete, mentionAt } from "./mentions";

interface Props {
  draft: Draft;
  /** The draft's session. While that has a coding agent, `@` completes the names of its files. */
  session: SessionModel;
  /** Absent while the terminal is hidden. The box then presses no key, and only sends messages. */
  keyboard?: Keyboard;
  /** Gives what the terminal shows at this moment. */
  sendContext: () => SendContext;
  /** Called just before a message or Enter is sent. */
  onSend: () => void;
  /** More buttons, left of the box. */
  children?: ComponentChildren;
}

/** The box and its buttons. With an empty box, Send presses Enter. */
export function MessageBox(props: Props): JSX.Element {
  const { draft, session, keyboard, sendContext, onSend, children } = props;
  const field = useRef<HTMLTextAreaElement>(null);
  const [sheet, setSheet] = useState<"history" | "replies">();
  /** Undefined without the focus, while text is selected, and after Esc. */
  const [cursor, setCursor] = useState<number>();
  const text = draft.text.value;
  const hasMessage = text !== "" || draft.files.value.length > 0;
  const busy = !draft.canSend;
  const spinning = busy && draft.sending;
  const raised = keyboard?.raised.value;
  const agent = session.agent;
  const mention = agent && cursor !== undefined && !busy ? mentionAt(text, cursor) : undefined;

  useLayoutEffect(() => {
    if (!field.current) return;
    const { style } = field.current;
    style.height = "";
    if (text) style.height = `${field.current.scrollHeight}px`;
  }, [text]);

  // The keyboard stays up after Send, and would leave little room for the card that follows.
  const hasCard = agent?.question !== undefined;
  useLayoutEffect(() => {
    if (hasCard && touchFirst && !text) field.current?.blur();
  }, [hasCard]);

  const followCursor = ({ currentTarget }: { currentTarget: HTMLTextAreaElement }): void => {
    const { selectionStart, selectionEnd } = currentTarget;
    setCursor(selectionStart === selectionEnd ? selectionEnd : undefined);
  };
  const pickFile = (path: string): void => {
    if (!mention || !agent || !field.current) return;
    const completed = complete(text, mention, path, agent.name);
    field.current.value = completed.text;
    field.current.setSelectionRange(completed.cursor, completed.cursor);
    draft.edit(completed.text);
    setCursor(completed.cursor);
  };
  const send = (): void => {
    // Read afresh: two events can come before the next render.
    if (!draft.canSend) return;
    const context = sendContext();
    onSend();
    setCursor(undefined);
    if (draft.text.peek() || draft.files.peek().length > 0) draft.send(context);
    else keyboard?.press({ key: "Enter" });
  };
  const sendOnEnter = (event: KeyboardEvent): void => {
    // A phone's Return key makes a new line, as in a messenger.
    const sends = event.ctrlKey || event.metaKey || (!touchFirst && !event.shiftKey);
    if (event.key !== "Enter" || belongsToInputMethod(event) || !sends) return;
    event.preventDefault();
    if (!event.repeat) send();
  };

  return (
    <div class="compose">
      {mention && (
        <FileSuggestions
          key={mention.start}
          session={session}
          query={mention.query}
          field={field}
          onPick={pickFile}
          onDismiss={() => setCursor(undefined)}
        />
      )}
      {touchFirst && keyboard && (
        <button
          class="icon-button"
          aria-label="Keyboard"
          aria-pressed={raised}
          onMouseDown={keepFocus}
          onClick={() => (raised ? keyboard.field.blur() : keyboard.raise())}
        >
          <Icon name="keyboard" />
        </button>
      )}
      {children}
      <div class="compose-box">
        <textarea
          ref={field}
          rows={1}
          aria-label="Message"
          placeholder={touchFirst ? "Message" : "Message or command"}
          autocapitalize="off"
          autocorrect="on"
          spellcheck
          value={text}
          onKeyDown={sendOnEnter}
          onInput={(event) => {
            straightenTyped(event.currentTarget, event);
            draft.edit(event.currentTarget.value, sendContext().passwordPrompt);
            followCursor(event);
          }}
          onClick={followCursor}
          onKeyUp={(event) => /^(Arrow|Home|End)/.test(event.key) && followCursor(event)}
          onBlur={() => setCursor(undefined)}
        />
        {!text && (
          <button
            class="icon-button"
            aria-label="Sent messages"
            onClick={() => setSheet("history")}
          >
            <Icon name="history" size={20} />
          </button>
        )}
      </div>
      {(hasMessage || keyboard) && (
        <button
          class={`send ${hasMessage ? "ready" : ""}`}
          aria-label={hasMessage ? "Send" : "Enter"}
          aria-busy={spinning}
          aria-disabled={busy}
          onMouseDown={keepFocus}
          onClick={send}
        >
          {spinning ? <span class="spinner" /> : <Icon name={hasMessage ? "up" : "enter"} />}
        </button>
      )}
      {sheet === "history" && (
        <History draft={draft} onClose={() => setSheet(undefined)}>
          {agent && (
            <button class="row" onClick={() => setSheet("replies")}>
              <Icon name="edit" /> Edit quick replies
            </button>
          )}
        </History>
      )}
      {sheet === "replies" && <QuickReplyEditor onClose={() => setSheet(undefined)} />}
    </div>
  );
}

interface HistoryProps {
  draft: Draft;
  onClose: () => void;
  /** More rows, under the messages. */
  children: ComponentChildren;
}

function History({ draft, onClose, children }: HistoryProps): JSX.Element {
  const history = sentMessages(draft.machine.id);
  const then = (action: () => void) => () => {
    action();
    onClose();
  };
  return (
    <Sheet title="Sent messages" onClose={onClose}>
      {history.length === 0 ? (
        <p class="empty">What you send from the message box is kept here, to use again.</p>
      ) : (
        <div class="menu">
          {history.map((message) => (
            <button key={message} class="row" onClick={then(() => draft.edit(message))}>
              <span class="clip">{message}</span>
            </button>
          ))}
          <button class="row danger" onClick={then(() => clearSent(draft.machine.id))}>
            <Icon name="trash" /> Clear this list
          </button>
        </div>
      )}
      <div class="menu">{children}</div>
    </Sheet>
  );
}
