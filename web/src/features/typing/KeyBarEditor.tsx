/** Rearranges the key bar. Each change is stored at once. */

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon, type IconName } from "../../ui/Icon";
import { Confirm } from "../../ui/Prompts";
import { NewKey, NewSnippet } from "./NewBarItem";
import { KeyFace } from "./KeyFace";
import { type BarItem, DEFAULT_BAR, MAX_ITEMS, nameOf } from "./bar-items";
import { barItems, setBarItems } from "./stored-bar";
import "./key-bar-editor.css";

/** Shows the whole bar. The user taps a key and moves or removes it, or adds one after it. */
export function KeyBarEditor(): JSX.Element {
  const items = barItems.value;
  // By name and not by position, since another tab may change the bar.
  const [chosenName, setChosenName] = useState<string>();
  const [resetting, setResetting] = useState(false);
  const chosenButton = useRef<HTMLButtonElement>(null);
  const index = items.findIndex((item) => nameOf(item) === chosenName);
  const chosen = items[index];
  useLayoutEffect(() => {
    chosenButton.current?.scrollIntoView({ block: "nearest" });
  }, [chosenName, index]);

  const moveTo = (position: number): void => {
    if (chosen) setBarItems(items.toSpliced(index, 1).toSpliced(Math.max(0, position), 0, chosen));
  };
  const add = (item: BarItem): string | undefined => {
    const name = nameOf(item);
    const present = items.some((other) => nameOf(other) === name);
    if (!present && items.length >= MAX_ITEMS) return "The bar is full. Remove a key first.";
    setChosenName(name);
    if (present) return "That is on the bar already.";
    setBarItems(items.toSpliced(chosen ? index + 1 : items.length, 0, item));
    return undefined;
  };
  const reset = (): void => {
    setBarItems(DEFAULT_BAR);
    setResetting(false);
  };
  const tool = (label: string, icon: IconName, run: () => void): JSX.Element => (
    <button class="icon-button" aria-label={label} disabled={!chosen} onClick={run}>
      <Icon name={icon} size={20} />
    </button>
  );

  return (
    <div class="key-bar-editor stack">
      <div>
        <div class="bar-items" role="group" aria-label="Keys on the bar">
          {items.map((item) => (
            <button
              key={nameOf(item)}
              ref={item === chosen ? chosenButton : undefined}
              class={item === chosen ? "key locked" : "key"}
              aria-label={nameOf(item)}
              aria-pressed={item === chosen}
              onClick={() => setChosenName(item === chosen ? undefined : nameOf(item))}
            >
              <KeyFace item={item} />
            </button>
          ))}
        </div>
        <div class="bar-tools">
          <p class="grow clip muted small" role="status">
            {chosen ? `${index + 1}. ${nameOf(chosen)}` : "Tap a key first"}
          </p>
          {tool("Move to the start", "first", () => moveTo(0))}
          {tool("Move left", "back", () => moveTo(index - 1))}
          {tool("Move right", "forward", () => moveTo(index + 1))}
          {tool("Remove", "trash", () => setBarItems(items.toSpliced(index, 1)))}
        </div>
      </div>
      <NewKey onAdd={add} />
      <NewSnippet onAdd={add} />
      <button
        class="button danger"
        disabled={items === DEFAULT_BAR}
        onClick={() => setResetting(true)}
      >
        Reset the key bar
      </button>
      {resetting && (
        <Confirm
          title="Reset the key bar?"
          verb="Reset"
          onConfirm={reset}
          onClose={() => setResetting(false)}
        >
          <p>The keys and snippets that you added will be deleted.</p>
        </Confirm>
      )}
    </div>
  );
}
