/** What the key bar can hold, what each item is called, and how a stored bar is read. */

import { type Chord, MODIFIERS, type Modifier } from "./keys";

/** A line of text that one tap enters. */
export interface Snippet {
  text: string;
}

/** One button of the bar. Browsers store these as JSON, so a field may never be renamed. */
export type BarItem = Chord | Snippet | { action: Modifier | "paste" };

/** More than anyone scrolls through. */
export const MAX_ITEMS = 100;
/** A long command, or a few sentences. */
export const MAX_SNIPPET_LENGTH = 500;

const DIGITS = [..."1234567890"];
const FUNCTION_KEYS = Array.from({ length: 12 }, (_, index) => `F${index + 1}`);

/** The keys that have a name: what they are called, and what their button shows. */
export const NAMED_KEYS = new Map<string, [name: string, face: string]>([
  ["Escape", ["Esc", "esc"]],
  ["Tab", ["Tab", "tab"]],
  ["Enter", ["Return", "↵"]],
  ["Backspace", ["Backspace", "⌫"]],
  [" ", ["Space", "space"]],
  ["ArrowUp", ["Up", "↑"]],
  ["ArrowDown", ["Down", "↓"]],
  ["ArrowLeft", ["Left", "←"]],
  ["ArrowRight", ["Right", "→"]],
  ["Home", ["Home", "home"]],
  ["End", ["End", "end"]],
  ["PageUp", ["Page up", "page\nup"]],
  ["PageDown", ["Page down", "page\ndown"]],
  ["Insert", ["Ins", "ins"]],
  ["Delete", ["Del", "del"]],
  ...FUNCTION_KEYS.map((key): [string, [string, string]] => [key, [key, key]]),
]);

/** The buttons that send no key of their own. */
export const ACTIONS = [...MODIFIERS, "paste" as const].map((action) => ({ action }));

const keys = (...names: string[]): Chord[] => names.map((key) => ({ key }));

/** The first seven are in view on a screen of 360 pixels. */
export const DEFAULT_BAR: readonly BarItem[] = [
  { key: "c", ctrl: true },
  ...keys("Escape", "Tab", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"),
  { action: "ctrl" },
  { key: "Tab", shift: true },
  { action: "alt" },
  { key: "Enter", shift: true },
  { action: "paste" },
  ...keys(..."/-|~:_*$&`\\'\"<>{}[]#!=;^"),
];

/** The panel above the bar, which is the same however the bar has been changed. */
export const MORE_KEYS: readonly BarItem[] = [
  ...keys(...DIGITS, ...FUNCTION_KEYS, "Home", "End", "PageUp", "PageDown", "Insert", "Delete"),
  ...MODIFIERS.map((action) => ({ action })),
];

/** The item in words, such as "Ctrl+C". Two items with the same name do the same. */
export function nameOf(item: BarItem): string {
  if ("text" in item) return `Snippet: ${item.text}`;
  if ("action" in item) return capitalised(item.action);
  const held = MODIFIERS.filter((modifier) => item[modifier]).map(capitalised);
  const name = [...held, NAMED_KEYS.get(item.key)?.[0] ?? characterOf(item)].join("+");
  return name === "Shift+Return" ? "New line" : name;
}

/** Ctrl makes no difference between the cases of a letter, and by custom shows the capital. */
export function characterOf({ key, ctrl }: Chord): string {
  return ctrl ? key.toUpperCase() : key;
}

/**
 * Whether `text` can be a snippet. A line end would be Enter to a program that has not asked for
 * bracketed paste, and other control characters would be keys too.
 */
export function isSnippetText(text: string): boolean {
  return text.length <= MAX_SNIPPET_LENGTH && /^\P{Cc}+$/u.test(text);
}

/** Whether `key` names a key, or is one character that can be typed. */
export function isKey(key: string): boolean {
  return NAMED_KEYS.has(key) || /^\P{C}$/u.test(key);
}

/** The bar that `stored` describes, or the default if it is missing or damaged. */
export function readBar(stored: unknown): readonly BarItem[] {
  const isList = Array.isArray(stored) && stored.length <= MAX_ITEMS && stored.every(isItem);
  return isList && new Set(stored.map(nameOf)).size === stored.length ? stored : DEFAULT_BAR;
}

function isItem(value: unknown): value is BarItem {
  if (typeof value !== "object" || value === null) return false;
  if ("text" in value) return typeof value.text === "string" && isSnippetText(value.text);
  if ("action" in value) return ACTIONS.some(({ action }) => action === value.action);
  return "key" in value && typeof value.key === "string" && isKey(value.key);
}

const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
