/** What is printed on a button of the key bar. */

import type { JSX } from "preact";
import { Icon, type IconName } from "../../ui/Icon";
import { type BarItem, NAMED_KEYS, characterOf } from "./bar-items";
import "./key-bar.css";

const ICONS: Record<string, IconName> = {
  ArrowUp: "up",
  ArrowDown: "down",
  ArrowLeft: "left",
  ArrowRight: "right",
  Enter: "enter",
};

/** The content of a `.key` button. */
export function KeyFace({ item }: { item: BarItem }): JSX.Element {
  if ("action" in item) return <span>{item.action}</span>;
  if ("text" in item) {
    return (
      <span>
        <code class="snippet clip">{item.text}</code>
      </span>
    );
  }
  const prefix = (item.ctrl ? "^" : "") + (item.alt ? "alt-" : "") + (item.shift ? "⇧" : "");
  const icon = ICONS[item.key];
  const text = NAMED_KEYS.get(item.key)?.[1] ?? (prefix ? characterOf(item) : undefined);
  return (
    <span>
      {prefix}
      {icon ? <Icon name={icon} size={18} /> : (text ?? <code>{item.key}</code>)}
    </span>
  );
}
