/** The buttons, checkboxes and field with which a question is answered. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { OpenQuestion } from "../../model/questions/open-question";
import type { SessionModel } from "../../model/session";
import { beginWork } from "../../platform/unfinished";
import type { Choice, Question, QuestionKind } from "../../protocol/messages";
import { keepFocus } from "../../ui/keep-focus";
import { straightenTyped } from "../../ui/punctuation";
import { useSteadyTaps } from "../../ui/steady-taps";
import { revealInProse } from "../../ui/viewers/content/invisible";

/** The button that opens the field, the field's label, and the button that sends its text. */
const TEXT_LABELS: Record<QuestionKind, { open: string; field: string; send: string }> = {
  approval: { open: "Deny with a reason", field: "Your reason", send: "Deny and send" },
  plan: { open: "Give feedback", field: "What should change?", send: "Send feedback" },
  choice: { open: "Write an answer", field: "Your own answer", send: "Send answer" },
};

interface FormProps {
  model: OpenQuestion;
  question: Question;
  disabled: boolean;
}

/** Takes no tap while it is new or has just moved, an answer is on its way, or there is no connection. */
export function Answers(props: { session: SessionModel; question: Question }): JSX.Element {
  const { session, question } = props;
  const { machine, openQuestion: model } = session;
  const sending = model.sending.value;
  const { writing, text } = model.entered.value;
  const available = machine.online && !sending && model.current.value;
  const { ref, steady } = useSteadyTaps<HTMLDivElement>(`${question.id} ${writing} ${available}`);
  useEffect(() => (text ? beginWork() : undefined), [text !== ""]);
  const Form = question.multiple ? SeveralChoices : writing ? TextAnswer : OneChoice;
  return (
    <div ref={ref} class="answers" aria-busy={sending}>
      {!machine.online && (
        <p class="question-note" role="status">
          Not connected to {machine.name}. You can answer when the connection is back.
        </p>
      )}
      <Form model={model} question={question} disabled={!available || !steady} />
    </div>
  );
}

function OneChoice({ model, question, disabled }: FormProps): JSX.Element {
  const { kind, choices, takesText } = question;
  // A plan's yes and no say more than that, such as whether edits will be asked about.
  const [allow, deny] = (["allow", "deny"] as const).map((wanted) =>
    kind === "approval" ? choices.findIndex(({ role }) => role === wanted) : -1,
  ) as [number, number];
  const button = (index: number, style: string, label: ComponentChildren): JSX.Element => (
    <button
      key={index}
      class={`button ${style}`}
      aria-disabled={disabled}
      onClick={() => void model.decide(question, [index])}
    >
      {label}
    </button>
  );
  const write = takesText && (
    <button
      class="button quiet"
      aria-disabled={disabled}
      onClick={() => model.enter({ writing: true })}
    >
      {labelsFor(question).open}
    </button>
  );
  return (
    <>
      {(allow >= 0 || deny >= 0) && (
        <div class="actions">
          {deny >= 0 && button(deny, "danger", "Deny")}
          {allow >= 0 && button(allow, "primary", "Allow")}
        </div>
      )}
      {/* It also keeps Allow apart from the choices that grant more. */}
      {kind === "approval" && write}
      {choices.map(
        (choice, index) =>
          index !== allow && index !== deny && button(index, "choice", <Words choice={choice} />),
      )}
      {kind !== "approval" && write}
    </>
  );
}

function TextAnswer({ model, question, disabled }: FormProps): JSX.Element {
  const { text } = model.entered.value;
  const labels = labelsFor(question);
  const send = useRef<HTMLButtonElement>(null);
  return (
    <>
      <TextField model={model} label={labels.field} focused onEnter={() => send.current?.click()} />
      <div class="actions">
        <button
          class="button narrow"
          aria-disabled={disabled}
          onClick={() => model.enter({ writing: false })}
        >
          Back
        </button>
        <button
          ref={send}
          class="button primary"
          aria-disabled={disabled || !text.trim()}
          onMouseDown={keepFocus}
          onClick={() => text.trim() && void model.decide(question, [], text)}
        >
          {labels.send}
        </button>
      </div>
    </>
  );
}

function SeveralChoices({ model, question, disabled }: FormProps): JSX.Element {
  const { ticked, text } = model.entered.value;
  const empty = ticked.length === 0 && !text.trim();
  const toggle = (toggled: number): void => {
    const isTicked = (index: number): boolean => ticked.includes(index) !== (index === toggled);
    model.enter({ ticked: [...question.choices.keys()].filter(isTicked) });
  };
  return (
    <>
      {question.choices.map((choice, index) => (
        <label key={index} class="button choice" aria-disabled={disabled}>
          <input
            type="checkbox"
            aria-disabled={disabled}
            checked={ticked.includes(index)}
            onClick={(event) => (disabled ? event.preventDefault() : toggle(index))}
          />
          <Words choice={choice} />
        </label>
      ))}
      {question.takesText && <TextField model={model} label="Something else" />}
      <button
        class="button primary"
        aria-disabled={disabled || empty}
        onMouseDown={keepFocus}
        onClick={() => empty || void model.decide(question, ticked, text)}
      >
        Submit
      </button>
    </>
  );
}

function Words({ choice: { label, detail } }: { choice: Choice }): JSX.Element {
  return (
    <span class="grow">
      {revealInProse(label)}
      {detail && <small>{revealInProse(detail)}</small>}
    </span>
  );
}

interface TextFieldProps {
  model: OpenQuestion;
  label: string;
  /** Whether it is the whole answer, and so takes the focus and has more room. */
  focused?: boolean;
  onEnter?: () => void;
}

function TextField({ model, label, focused, onEnter }: TextFieldProps): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => void (focused && field.current?.focus()), []);
  // The agent's field has one line, so Enter has no line to start.
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) onEnter?.();
  };
  return (
    <textarea
      ref={field}
      class="field"
      rows={focused ? 2 : 1}
      aria-label={label}
      placeholder={label}
      enterkeyhint={onEnter ? "send" : undefined}
      readOnly={model.sending.value}
      value={model.entered.value.text}
      onKeyDown={onKeyDown}
      onInput={(event) => {
        straightenTyped(event.currentTarget, event);
        model.enter({ text: event.currentTarget.value });
      }}
    />
  );
}

/** A newer daemon may have more kinds. */
const labelsFor = ({ kind }: Question): (typeof TEXT_LABELS)[QuestionKind] =>
  TEXT_LABELS[kind] ?? TEXT_LABELS.choice;
