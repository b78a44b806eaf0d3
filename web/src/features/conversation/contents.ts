/** What an item shows when it is unfolded. The rows draw this, and a search looks at it. */

import type { CallResult, Item } from "../../model/conversation/transcript";
import type { Content } from "../../protocol/messages";
import { shownText } from "../../ui/viewers/content/shown-text";

const texts = new WeakMap<Content, string>();

/** A call's title. Files in `cwd` lose that prefix, or a phone would show no more than it. */
export function titleOf({ title, input }: Extract<Item, { type: "call" }>, cwd: string): string {
  if (input?.format === "command" || !cwd) return title;
  const relative = (path: string): string =>
    path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path;
  return title.split(", ").map(relative).join(", ");
}

/** The contents under an item's heading, in order. */
export function contentsOf(item: Item, result: CallResult | undefined): Content[] {
  if (item.type !== "call") return item.type === "note" ? [] : [item.content];
  const [input, output] = [item.input, result?.output];
  // A short command is its own title. An edit's result is the same diff, with line numbers.
  const repeated =
    input?.text === item.title || (input?.format === "diff" && output?.format === "diff");
  return [repeated ? undefined : input, output].filter((it): it is Content => !!it?.text);
}

/** The text of the item's `data-searched` elements. */
export function searchedText(item: Item, result: CallResult | undefined, cwd: string): string {
  if (item.type === "note") return item.text;
  const heading = item.type === "call" ? [item.tool, titleOf(item, cwd)] : [];
  return [...heading, ...contentsOf(item, result).map(textOf)].join("\n");
}

function textOf(content: Content): string {
  const text = texts.get(content) ?? shownText(content);
  texts.set(content, text);
  return text;
}
