/** A session's question in the list. */

import type { JSX } from "preact";
import { wordsOf } from "../../model/questions/open-question";
import type { SessionModel } from "../../model/session";
import { followLink, sessionUrl } from "../../platform/routes";
import { QuestionCard } from "./lazy-card";
import { Problems } from "./notes";
import "./agents.css";

/** The card under a row, or the way to the terminal if the question can be answered only there. */
export function ListedQuestion({ session }: { session: SessionModel }): JSX.Element {
  const { machine, agent, openQuestion: model } = session;
  const question = model.question.value;
  return (
    <div class="listed-question">
      <Problems model={model} />
      {question && <QuestionCard key={wordsOf(question)} session={session} question={question} />}
      {agent?.state === "needs_decision" && !agent.question && (
        <>
          {agent.notice && <p class="question-note">{agent.notice}</p>}
          <a
            class="button"
            href={sessionUrl(machine.id, session.id)}
            onClick={(event) => {
              model.terminalWanted = true;
              followLink(event);
            }}
          >
            Answer in the terminal
          </a>
        </>
      )}
    </div>
  );
}
