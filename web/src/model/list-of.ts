/** Names in a sentence. */

const english = new Intl.ListFormat("en-GB");

/** "a", "a and b", or "a, b and c". */
export const listOf = (names: string[]): string => english.format(names);
