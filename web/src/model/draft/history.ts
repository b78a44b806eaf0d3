/** The messages that were sent to each machine, stored so that they can be used again. */

import { load, machineKey, remember, save } from "../../platform/storage/local";

const MAX_MESSAGES = 50;
const MAX_LENGTH = 8000;

const keyOf = (machineId: string): string => machineKey(machineId, "history");

/** The machine's sent messages, newest first. */
export const sentMessages = (machineId: string): string[] => load<string[]>(keyOf(machineId), []);

/** Puts `text` first in the list, unless it is very long. */
export function rememberSent(machineId: string, text: string): void {
  if (text.length <= MAX_LENGTH) remember(keyOf(machineId), text, MAX_MESSAGES);
}

/** Empties the machine's list. */
export function clearSent(machineId: string): void {
  save(keyOf(machineId), undefined);
}
