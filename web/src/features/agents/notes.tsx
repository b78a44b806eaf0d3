/** The lines that go with a card, in the list and over a session. */

import type { JSX } from "preact";
import type { OpenQuestion } from "../../model/questions/open-question";
import { Icon } from "../../ui/Icon";
import { keepFocus } from "../../ui/keep-focus";

interface NoteProps {
  text: string;
  urgent?: boolean;
  onDismiss: () => void;
}

/** A sentence with a button that closes it. */
export function AgentNote({ text, urgent, onDismiss }: NoteProps): JSX.Element {
  return (
    <div class={`notice agent-note ${urgent ? "urgent" : ""}`} role={urgent ? "alert" : "status"}>
      <p class="grow">{text}</p>
      <button
        class="icon-button"
        aria-label="Dismiss this note"
        onMouseDown={keepFocus}
        onClick={onDismiss}
      >
        <Icon name="close" size={18} />
      </button>
    </div>
  );
}

/** What became of the last answer, and why there is no card, if either needs saying. */
export function Problems({ model }: { model: OpenQuestion }): JSX.Element {
  const [report, fetchProblem] = [model.report.value, model.fetchProblem.value];
  return (
    <>
      {report && (
        <AgentNote text={report} urgent onDismiss={() => (model.report.value = undefined)} />
      )}
      {fetchProblem && (
        <div class="notice agent-note urgent" role="alert">
          <p class="grow">The question could not be loaded. {fetchProblem}</p>
          <button class="button quiet" onClick={() => void model.fetch()}>
            Retry
          </button>
        </div>
      )}
    </>
  );
}
