/** The card's code, which has a Markdown parser in it, is fetched only where there are agents. */

import { machineModels } from "../../model/machines";
import { lazy } from "../../ui/lazy";

const load = (): Promise<typeof import("./QuestionCard")> => import("./QuestionCard");

/** The card, once its code is there. Its buttons never come before what they approve. */
export const QuestionCard = lazy(async () => (await load()).QuestionCard);

/** For an effect. Fetches the card's code once any agent is listed, so that no card is late. */
export function preloadCardForAgents(): void {
  const hasAgents = machineModels.value?.some(({ machine }) => machine.agents.value.length > 0);
  // The card reports a failure, if it is ever drawn.
  if (hasAgents) load().catch(() => {});
}
