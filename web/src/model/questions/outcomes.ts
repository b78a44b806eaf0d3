/** The sentences that say what became of an answer to an agent's question. */

import { hasCode, messageOf } from "../../protocol/errors";
import * as limits from "../../protocol/generated/limits";
import type { DecisionOutcome } from "../../protocol/messages";

/** What the app itself has to say about an answer or its text. */
export const REPORTS = {
  tooLong: `Not sent: an answer may hold at most ${limits.DECISION_TEXT >> 10} KiB.`,
  closed: "The question closed before you sent your answer.",
  textMoved: "What you wrote is in the message box.",
  reloaded: "This text was in a question’s card when the page closed. It may not have been sent.",
};

/** The sentence on the daemon's outcome. An answer that was applied needs none. */
export function reportOn(outcome: DecisionOutcome): string | undefined {
  switch (outcome) {
    case "applied":
      return undefined;
    case "stale":
      return "Your answer was not sent: that question had been answered, or had changed.";
    case "without_reason":
      return "The agent took your refusal, but your reason did not reach it.";
    default:
      return "Your answer was typed, but the agent did not react as expected. Look at the terminal.";
  }
}

/** The sentence on a `decide` request that failed after it had left. */
export function reportOnError(error: unknown): string {
  const unknown = "Your answer may or may not have arrived, and won’t be sent again.";
  if (hasCode(error, "lost")) return `The connection was lost. ${unknown}`;
  if (hasCode(error, "timeout", "bad_answer")) return `The machine did not confirm it. ${unknown}`;
  return `Your answer was not taken. ${messageOf(error)}`;
}
