/** A session's question and its agent's notices, over its terminal or its conversation. */

import { useSignalEffect } from "@preact/signals";
import type { JSX, RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { wordsOf } from "../../model/questions/open-question";
import type { SessionModel } from "../../model/session";
import { Icon } from "../../ui/Icon";
import { keepFocus } from "../../ui/keep-focus";
import { STEADY_MS } from "../../ui/steadiness";
import { QuestionCard } from "./lazy-card";
import { AgentNote, Problems } from "./notes";
import "./agents.css";

interface Props {
  session: SessionModel;
  /** Give this while another view hides the terminal. Some questions can be answered only there. */
  onShowTerminal?: () => void;
}

/**
 * Lies over its parent, which must be positioned, and takes no room in it. The card is at the
 * bottom, within reach of a thumb. Folded, it is at the top, clear of the agent's own dialog.
 */
export function SessionQuestion({ session, onShowTerminal }: Props): JSX.Element {
  const { agent, openQuestion: model } = session;
  const question = model.question.value;
  const deciding = agent?.state === "needs_decision";
  const [folded, setFolded] = useState(false);
  // It stays folded through a dialog of several questions that is being answered with keys.
  useEffect(() => void (deciding || setFolded(false)), [deciding]);
  useEffect(() => {
    if (model.terminalWanted) onShowTerminal?.();
    model.terminalWanted = false;
  }, []);
  // This note points to the card.
  useSignalEffect(() => void (session.draft.note.value?.kind === "blocked" && setFolded(false)));
  // A tap that was meant for the card would reach the terminal, and could answer the next dialog.
  const justClosed = useJustEnded(question !== undefined);
  const panel = useCoveredHeight(question !== undefined && !folded);

  const notice = agent?.notice === model.dismissedNotice.value ? undefined : agent?.notice;
  const line = (
    <span class="grow clip">
      <strong>Needs a decision</strong> {agent?.summary}
    </span>
  );
  return (
    <div class={`session-question ${justClosed && !folded ? "shield" : ""}`}>
      {question && folded && (
        <button
          class="question-bar"
          aria-expanded={false}
          onMouseDown={keepFocus}
          onClick={() => setFolded(false)}
        >
          {line}
          <Icon name="chevronDown" size={18} />
        </button>
      )}
      {deciding && !agent.question && (
        <div class="question-bar" role="status">
          {line}
          {onShowTerminal && (
            <button class="button quiet" onClick={onShowTerminal}>
              Show the terminal
            </button>
          )}
        </div>
      )}
      {notice && (
        <AgentNote text={notice} onDismiss={() => (model.dismissedNotice.value = notice)} />
      )}
      <Problems model={model} />
      {question && !folded && (
        <section ref={panel} class="question-panel" aria-label="Needs a decision">
          <div class="question-head">
            <span class="grow clip" role="status">
              {agent?.name} needs a decision
            </span>
            <button class="button quiet" aria-expanded onClick={() => setFolded(true)}>
              Fold <Icon name="chevronUp" size={16} />
            </button>
          </div>
          <QuestionCard key={wordsOf(question)} session={session} question={question} />
        </section>
      )}
    </div>
  );
}

/**
 * Keeps the height of the panel, while it is `shown`, in the property `--covered` of the element
 * that it lies over. A view under it can then end above it.
 */
function useCoveredHeight(shown: boolean): RefObject<HTMLElement> {
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const element = panel.current;
    const style = element?.parentElement?.parentElement?.style;
    if (!element || !style) return;
    const observer = new ResizeObserver(() =>
      style.setProperty("--covered", `${element.offsetHeight}px`),
    );
    observer.observe(element);
    return () => {
      observer.disconnect();
      style.removeProperty("--covered");
    };
  }, [shown]);
  return panel;
}

/** Whether `condition` held until a moment ago. */
function useJustEnded(condition: boolean): boolean {
  const [held, setHeld] = useState(condition);
  useLayoutEffect(() => {
    if (condition) return setHeld(true);
    const timer = setTimeout(() => setHeld(false), STEADY_MS);
    return () => clearTimeout(timer);
  }, [condition]);
  return held && !condition;
}
