/** What can be a quick reply. */

/** More than anyone scrolls through. */
export const MAX_REPLIES = 20;
/** A few sentences. */
export const MAX_REPLY_LENGTH = 500;

/** A message of one character is sent as a key, which would pick an option of a dialog. */
const isKey = (reply: string): boolean => [...reply].length === 1;

/** The replies in a list that was stored or edited, without blank ones, keys and repeats. */
export function usableReplies(list: unknown): string[] {
  const texts = Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];
  return [...new Set(texts.map((text) => text.trim()))].filter((text) => text && !isKey(text));
}

/** Why an edited list can't be saved as it is, or undefined if it can. */
export function whyNotSaved(replies: string[]): string | undefined {
  const key = replies.map((reply) => reply.trim()).find(isKey);
  return (
    key && `“${key}” is too short. One character is sent as a key, which could answer a question.`
  );
}
