/** Messages that one tap sends to a coding agent, and the sheet in which the user edits them. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { SendContext } from "../../model/draft/draft";
import type { SessionModel } from "../../model/session";
import { quickReplies } from "../../platform/storage/preferences";
import { Icon } from "../../ui/Icon";
import { Sheet } from "../../ui/Sheet";
import { keepFocus } from "../../ui/keep-focus";
import { useSteadyTaps } from "../../ui/steady-taps";
import { MAX_REPLIES, MAX_REPLY_LENGTH, usableReplies, whyNotSaved } from "./replies";
import "./typing.css";

interface Props {
  session: SessionModel;
  /** Gives what the terminal shows at this moment. */
  sendContext: () => SendContext;
  /** Called just before a reply is sent. */
  onSend?: () => void;
}

/**
 * A row for the dock, above the keys so that they stay in place. It is there while the session's
 * agent can take a message and the message box is empty. Like a note, it resizes no terminal.
 */
export function QuickReplies(props: Props): JSX.Element {
  const { agent, draft } = props.session;
  const [editing, setEditing] = useState(false);
  const replies = usableReplies(quickReplies.value);
  const shown = agent && agent.state !== "needs_decision" && replies.length > 0;
  return (
    <>
      {shown && !draft.text.value && draft.files.value.length === 0 && (
        <Row {...props} replies={replies} onEdit={() => setEditing(true)} />
      )}
      {editing && <QuickReplyEditor onClose={() => setEditing(false)} />}
    </>
  );
}

/** Changes, adds and removes quick replies. They are the same for every machine. */
export function QuickReplyEditor({ onClose }: { onClose: () => void }): JSX.Element {
  const [replies, setReplies] = useState(() => usableReplies(quickReplies.peek()));
  const [problem, setProblem] = useState<string>();
  const save = (event: Event): void => {
    event.preventDefault();
    const refusal = whyNotSaved(replies);
    setProblem(refusal);
    if (refusal) return;
    quickReplies.value = usableReplies(replies);
    onClose();
  };
  return (
    <Sheet title="Quick replies" onClose={onClose}>
      <form class="stack" onSubmit={save}>
        {replies.map((reply, index) => (
          <div key={index} class="with-button">
            <input
              class="field"
              aria-label={`Reply ${index + 1}`}
              maxLength={MAX_REPLY_LENGTH}
              value={reply}
              onInput={(event) => setReplies(replies.with(index, event.currentTarget.value))}
            />
            <button
              type="button"
              class="icon-button"
              aria-label={`Remove ${reply || `reply ${index + 1}`}`}
              onClick={() => setReplies(replies.toSpliced(index, 1))}
            >
              <Icon name="trash" size={20} />
            </button>
          </div>
        ))}
        {problem && (
          <p class="error" role="alert">
            {problem}
          </p>
        )}
        <div class="actions">
          <button
            type="button"
            class="button"
            disabled={replies.length >= MAX_REPLIES}
            onClick={() => setReplies([...replies, ""])}
          >
            Add a reply
          </button>
          <button class="button primary">Save</button>
        </div>
      </form>
    </Sheet>
  );
}

function Row(props: Props & { replies: string[]; onEdit: () => void }): JSX.Element {
  const { session, sendContext, onSend, replies, onEdit } = props;
  const { draft } = session;
  // The row appears where a card's last button has just been.
  const { ref, steady } = useSteadyTaps<HTMLDivElement>(replies.join("\n"));
  const send = (reply: string): void => {
    // Read afresh: two events can come before the next render.
    if (draft.sending || draft.text.peek() || draft.files.peek().length > 0) return;
    const context = sendContext();
    onSend?.();
    // By way of the box, so that a reply which can't be sent stays there, under the reason.
    draft.edit(reply);
    draft.send(context);
  };
  return (
    <div ref={ref} class="quick-replies" role="group" aria-label="Quick replies">
      {replies.map((reply) => (
        <button
          key={reply}
          aria-disabled={!steady}
          onMouseDown={keepFocus}
          onClick={() => send(reply)}
        >
          <span class="clip">{reply}</span>
        </button>
      ))}
      <button
        class="icon-button"
        aria-label="Edit quick replies"
        aria-disabled={!steady}
        onClick={onEdit}
      >
        <Icon name="edit" size={18} />
      </button>
    </div>
  );
}
