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
import { type Keyboard, belongsToInputMethod } from "./keyboard";

interface Props {
  draft: Draft;
  keyboard: Keyboard;
  /** Gives what the terminal shows at this moment. */
  sendContext: () => SendContext;
  /** Called just before a message or Enter is sent. */
  onSend: () => void;
  /** More buttons, left of the box. */
  children?: ComponentChildren;
}

/** The box and its buttons. With an empty box, Send presses Enter. */
export function MessageBox({ draft, keyboard, sendContext, onSend, children }: Props): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  const [choosing, setChoosing] = useState(false);
  const text = draft.text.value;
  const hasMessage = text !== "" || draft.files.value.length > 0;
  const busy = draft.sending || draft.justFinished.value;
  const raised = keyboard.raised.value;

  useLayoutEffect(() => {
    if (!field.current) return;
    const { style } = field.current;
    style.height = "";
    if (text) style.height = `${field.current.scrollHeight}px`;
  }, [text]);

  const send = (): void => {
    // Read afresh: two events can come before the next render.
    if (draft.sending || draft.justFinished.peek()) return;
    const context = sendContext();
    onSend();
    if (draft.text.peek() || draft.files.peek().length > 0) draft.send(context);
    else keyboard.press("\r");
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
      {touchFirst && (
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
          }}
        />
        {!text && (
          <button class="icon-button" aria-label="Sent messages" onClick={() => setChoosing(true)}>
            <Icon name="history" size={20} />
          </button>
        )}
      </div>
      <button
        class={`send ${hasMessage ? "ready" : ""}`}
        aria-label={hasMessage ? "Send" : "Enter"}
        aria-busy={draft.sending}
        aria-disabled={busy}
        onMouseDown={keepFocus}
        onClick={send}
      >
        {draft.sending ? <span class="spinner" /> : <Icon name={hasMessage ? "up" : "enter"} />}
      </button>
      {choosing && <History draft={draft} onClose={() => setChoosing(false)} />}
    </div>
  );
}

function History({ draft, onClose }: { draft: Draft; onClose: () => void }): JSX.Element {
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
    </Sheet>
  );
}
