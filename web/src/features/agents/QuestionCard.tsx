/** An agent's question: what it asks about, and the ways to answer. */

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { SessionModel } from "../../model/session";
import type { Question } from "../../protocol/messages";
import { Sheet } from "../../ui/Sheet";
import { ContentView } from "../../ui/viewers/content/ContentView";
import { revealInProse } from "../../ui/viewers/content/invisible";
import { Answers } from "./Answers";
import { Scroller } from "./Scroller";
import { withBlanksCounted } from "./blanks";

interface Props {
  session: SessionModel;
  question: Question;
}

/** Give it the question's words as its `key`, so that the next question is read from its start. */
export function QuestionCard({ session, question }: Props): JSX.Element {
  const { title, note, subject } = question;
  const shown = useMemo(() => subject && withBlanksCounted(subject), [subject]);
  const [enlarged, setEnlarged] = useState(false);
  const text = (
    <>
      <p class="question-title">{revealInProse(title)}</p>
      {note && <p class="question-note">{revealInProse(note)}</p>}
      {shown && <ContentView content={shown} />}
    </>
  );
  return (
    <div class="question" role="group" aria-label="Question">
      <Scroller
        class="question-text"
        label="What the agent asks"
        more="More below"
        onEnlarge={() => setEnlarged(true)}
      >
        {text}
      </Scroller>
      <Scroller class="question-answers" label="Answers" more="More answers">
        <Answers session={session} question={question} />
      </Scroller>
      {enlarged && (
        <Sheet
          title={`${session.agent?.name ?? "The agent"} asks`}
          onClose={() => setEnlarged(false)}
        >
          {text}
        </Sheet>
      )}
    </div>
  );
}
