/** The key bar as the user has arranged it, kept in this browser and the same in all its tabs. */

import { type ReadonlySignal, signal } from "@preact/signals";
import { followOtherTabs, load, save } from "../../platform/storage/local";
import { type BarItem, DEFAULT_BAR, readBar } from "./bar-items";

const STORAGE_KEY = "keyBar";

const loadBar = (): readonly BarItem[] => readBar(load<unknown>(STORAGE_KEY, undefined));
const items = signal(loadBar());
followOtherTabs(STORAGE_KEY, () => (items.value = loadBar()));

/** The bar's items, from left to right. */
export const barItems: ReadonlySignal<readonly BarItem[]> = items;

/** Replaces the bar. The default isn't stored, so that a later release can improve it. */
export function setBarItems(changed: readonly BarItem[]): void {
  items.value = changed;
  save(STORAGE_KEY, changed === DEFAULT_BAR ? undefined : changed);
}
