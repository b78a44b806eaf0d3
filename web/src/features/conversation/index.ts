/** The Conversation view. Its list needs the Markdown renderer, so that is fetched apart. */

import { lazy } from "../../ui/lazy";

export { TurnBar } from "./TurnBar";

const load = () => import("./ConversationView");

/** An agent's conversation. */
export const ConversationView = lazy(async () => (await load()).ConversationView);

/** Fetches the view's code ahead of its first use, which is where a failure is shown. */
export function preloadConversation(): void {
  load().catch(() => {});
}
