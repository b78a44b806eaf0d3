/**
 * The question that a session's agent has open, and the answer that the user is putting together.
 *
 * The list of agents names the question's id, and its words are fetched by that id. An answer names
 * the question that was on the card, leaves at once or not at all, and is never repeated. Text that
 * the user wrote stays in the card while its question is open. If the question closes without
 * having taken the text, the text moves to the session's draft.
 *
 * Any key in the terminal gives the question a new id. So a card stays, without taking answers,
 * until the words for the new id are here. If they are the same, it keeps what was entered.
 */

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { Machine } from "../../client/machine";
import { keysUnder, load, machineKey, save } from "../../platform/storage/local";
import { utf8 } from "../../protocol/bytes";
import { hasCode, isLost, messageOf } from "../../protocol/errors";
import * as limits from "../../protocol/generated/limits";
import type { Question } from "../../protocol/messages";
import type { Draft } from "../draft/draft";
import { REPORTS, reportOn, reportOnError } from "./outcomes";

/** A report stays over a question that follows this soon, since it explains why the card changed. */
const REPORT_MS = 5000;

/** The parts of a machine that a question uses. */
export type QuestionMachine = Pick<Machine, "id" | "agentIn" | "online" | "request">;

/** What has been entered in a card and not yet sent. */
export interface Entered {
  /** The ticked choices of a question that takes several. */
  ticked: number[];
  text: string;
  /** Whether the field for the text is shown. */
  writing: boolean;
}

const NOTHING_ENTERED: Entered = { ticked: [], text: "", writing: false };

const textKey = (machineId: string, sessionId = ""): string =>
  machineKey(machineId, `answerDraft.${sessionId}`);

/** The sessions whose cards held text when the page was closed. */
export const sessionsWithAnswerText = (machineId: string): string[] =>
  keysUnder(textKey(machineId));

/** All that a question says. It is the same for two askings that differ only in their ids. */
export const wordsOf = (question: Question): string => JSON.stringify({ ...question, id: "" });

/** One session's question. The card in the list and the card over the session share it. */
export class OpenQuestion {
  /** The question on the card, from when it is fetched until it closes or is answered from here. */
  readonly question = computed(() => (this.#listedId.value ? this.#fetched.value : undefined));
  /** Whether that question has the id that the list names, so that it can be answered. */
  readonly current = computed(() => this.#fetched.value?.id === this.#listedId.value);
  /** Why the question could not be fetched. */
  readonly fetchProblem = signal<string | undefined>(undefined);
  readonly entered = signal(NOTHING_ENTERED);
  /** Whether an answer is on its way. */
  readonly sending = signal(false);
  /** What became of the last answer, unless all went well. */
  readonly report = signal<string | undefined>(undefined);
  /** The agent's notice that the user has closed. */
  readonly dismissedNotice = signal<string | undefined>(undefined);
  /** Set by the list's link to the terminal, and cleared by the page that then shows it. */
  terminalWanted = false;
  readonly #listedId = computed(() => this.machine.agentIn(this.sessionId)?.question);
  readonly #fetched = signal<Question | undefined>(undefined);
  readonly #deciding = computed(
    () => this.machine.agentIn(this.sessionId)?.state === "needs_decision",
  );
  /** The words of the question that `entered` belongs to, and the report on the last answer to it. */
  #last: { words?: string; report?: string } = {};
  #reportedAt = 0;
  readonly #stops: (() => void)[];

  constructor(
    private readonly machine: QuestionMachine,
    private readonly sessionId: string,
    private readonly draft: () => Pick<Draft, "text" | "edit" | "showNote" | "keyPressed">,
  ) {
    this.#stops = [
      effect(() => {
        this.fetchProblem.value = undefined;
        if (!this.#listedId.value) this.#fetched.value = undefined;
        else if (machine.online) untracked(() => void this.fetch());
      }),
      effect(() => {
        const [question, deciding] = [this.question.value, this.#deciding.value];
        // An answer that is on its way may yet deliver the text, so its outcome is awaited.
        if (this.sending.value || (deciding && !question)) return;
        untracked(() => this.#moveOn(question && wordsOf(question)));
      }),
    ];
  }

  /** Fetches the open question, unless it is here already. Never rejects. */
  async fetch(): Promise<void> {
    const wanted = this.#listedId.peek();
    this.fetchProblem.value = undefined;
    if (this.#fetched.peek()?.id === wanted) return;
    try {
      const { question } = await this.machine.request({ type: "question", id: this.sessionId });
      // It may be newer than the list. An answer that is older is followed by another.
      const isUseful = question.id === this.#listedId.peek() || wanted === this.#listedId.peek();
      if (isUseful) this.#fetched.value = question;
    } catch (error) {
      if (wanted !== this.#listedId.peek()) return;
      this.#fetched.value = undefined;
      // The next channel asks again. After `not_found`, the list is about to change.
      if (!isLost(error) && !hasCode(error, "not_found"))
        this.fetchProblem.value = messageOf(error);
    }
  }

  /** Moves to the draft what the card held when the page was closed. */
  recoverStoredText(): void {
    const text = load(textKey(this.machine.id, this.sessionId), "");
    if (this.#moveToDraft(text)) this.draft().showNote(REPORTS.reloaded);
  }

  /** Changes what is entered in the card. */
  enter(change: Partial<Entered>): void {
    if (this.sending.peek()) return;
    this.entered.value = { ...this.entered.peek(), ...change };
    if (change.text !== undefined) this.#storeText(change.text);
  }

  /** Answers `shown`, the question that was on the card, with choices or text. Never rejects. */
  async decide(shown: Question, choices: number[], text = ""): Promise<void> {
    if (this.sending.peek() || !this.machine.online) return;
    if (shown.id !== this.#listedId.peek()) return this.#setReport(reportOn("stale"));
    if (utf8(text).length > limits.DECISION_TEXT) return this.#setReport(REPORTS.tooLong);
    this.sending.value = true;
    this.#setReport(undefined);
    const trimmed = text.trim() || undefined;
    const outcome = await this.machine
      .request({ type: "decide", id: this.sessionId, question: shown.id, choices, text: trimmed })
      .then(
        ({ outcome }) => outcome,
        (error: unknown) => ({ error }),
      );
    batch(() => {
      const report = typeof outcome === "string" ? reportOn(outcome) : reportOnError(outcome.error);
      this.#setReport(report);
      this.#last.report = report ?? "";
      if (outcome === "applied" && trimmed) this.#clearEntered();
      if (outcome === "applied" || outcome === "without_reason") {
        if (this.#fetched.peek()?.id === shown.id) this.#fetched.value = undefined;
        // The daemon answered with keys, which outdates a note that a question is in the way.
        this.draft().keyPressed();
        this.#moveOn(undefined);
      }
      this.sending.value = false;
    });
  }

  /** Stops following the list of agents. */
  dispose(): void {
    for (const stop of this.#stops) stop();
  }

  /** Unless the words are the same, empties the card, and says where its text went. */
  #moveOn(words: string | undefined): void {
    if (words === this.#last.words) return;
    if (words && Date.now() - this.#reportedAt > REPORT_MS) this.#setReport(undefined);
    if (this.#moveToDraft(this.entered.peek().text)) {
      this.#setReport(`${this.#last.report ?? REPORTS.closed} ${REPORTS.textMoved}`.trim());
    }
    this.#clearEntered();
    this.#last = { words };
  }

  /** Returns whether there was any text. */
  #moveToDraft(text: string): boolean {
    if (!text.trim()) return false;
    const before = this.draft().text.peek();
    this.draft().edit(before ? `${before}\n${text}` : text);
    this.#storeText("");
    return true;
  }

  #clearEntered(): void {
    if (this.entered.peek().text) this.#storeText("");
    this.entered.value = NOTHING_ENTERED;
  }

  #storeText(text: string): void {
    save(textKey(this.machine.id, this.sessionId), text.trim() ? text : undefined);
  }

  #setReport(text: string | undefined): void {
    this.report.value = text;
    this.#reportedAt = Date.now();
  }
}
