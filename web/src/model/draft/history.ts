/** The messages that were sent to a machine, newest first. */

import { load, machineKey, remember, save } from "../../platform/storage/local";

const KEPT = { messages: 50, longest: 8000 };

const keyOf = (machineId: string): string => machineKey(machineId, "history");

export const sentMessages = (machineId: string): string[] => load<string[]>(keyOf(machineId), []);

export function rememberSent(machineId: string, text: string): void {
  if (text.length <= KEPT.longest) remember(keyOf(machineId), text, KEPT.messages);
}

export function clearSent(machineId: string): void {
  save(keyOf(machineId), undefined);
}
