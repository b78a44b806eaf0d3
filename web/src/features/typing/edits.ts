/** Turns what an on-screen keyboard does to a text field into keys. */

const BACKSPACE = "\x7f";

/**
 * The keys that turn `before` into `after` at a prompt. Suggestions and dictation rewrite text that
 * they have already entered, so events can't be trusted to carry only what is new; the field can.
 */
export function keysBetween(before: string, after: string): string {
  const [old, now] = [[...before], [...after]];
  let same = 0;
  while (same < old.length && old[same] === now[same]) same++;
  return BACKSPACE.repeat(old.length - same) + now.slice(same).join("").replaceAll("\n", "\r");
}
