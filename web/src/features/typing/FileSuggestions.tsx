/** The files that match the `@name` at the cursor, over the message box. */

import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { requestWithRetry } from "../../client/files/requests";
import { baseName, directoryOf, printable } from "../../model/paths/names";
import type { SessionModel } from "../../model/session";
import { messageOf } from "../../protocol/errors";
import { keepFocus } from "../../ui/keep-focus";
import { useTask } from "../../ui/viewers/hooks";
import { belongsToInputMethod } from "./keyboard";
import { relativeTo } from "./mentions";

/** Each query walks the project, so it waits for a pause in the typing. */
const TYPING_MS = 120;
const MAX_SUGGESTIONS = 20;

interface Props {
  session: SessionModel;
  query: string;
  /** The box, whose arrow keys, Tab, Enter and Esc work the list. */
  field: RefObject<HTMLElement>;
  /** `path` is relative to the session's directory. */
  onPick: (path: string) => void;
  onDismiss: () => void;
}

/** The last files stay while the next are looked for, and a tap picks one, but no key does. */
export function FileSuggestions({ session, query, field, onPick, onDismiss }: Props): JSX.Element {
  const { machine } = session;
  const { value: found, error } = useTask(
    async (abort) => {
      await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
      abort.throwIfAborted();
      const scope = { files: machine.files, id: session.id };
      return { query, ...(await requestWithRetry(scope, { type: "find", query }, abort)) };
    },
    [query],
  );
  const paths = (found?.paths ?? [])
    // A line end or an escape in a name would be typed into the terminal.
    .filter((path) => printable(path) === path)
    .slice(0, MAX_SUGGESTIONS)
    .map((path) => relativeTo(session.info?.cwd ?? "", found?.root ?? "", path));
  const [moved, setMoved] = useState({ found, index: 0 });
  const index = moved.found === found ? moved.index : 0;
  const current = found?.query === query ? paths[index] : undefined;

  useLayoutEffect(() => {
    const move = (step: number): void =>
      setMoved({ found, index: (index + step + paths.length) % paths.length });
    const keys: Record<string, () => void> = { Escape: onDismiss };
    if (current) {
      keys.Tab = keys.Enter = () => onPick(current);
      keys.ArrowDown = () => move(1);
      keys.ArrowUp = () => move(-1);
    }
    const onKeyDown = (event: KeyboardEvent): void => {
      const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
      const action = !modified && !belongsToInputMethod(event) && keys[event.key];
      if (!action) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      action();
    };
    const element = field.current;
    element?.addEventListener("keydown", onKeyDown, { capture: true });
    return () => element?.removeEventListener("keydown", onKeyDown, { capture: true });
  });

  const whyEmpty = (): string => {
    if (error) return messageOf(error);
    if (found?.query !== query) return machine.online ? "Looking for files…" : "Not connected.";
    return found.complete ? "No file matches." : "The search ran out of time.";
  };
  return (
    <div class="file-suggestions" role="group" aria-label="Matching files" onMouseDown={keepFocus}>
      {paths.length === 0 && <p role="status">{whyEmpty()}</p>}
      {paths.map((path) => (
        <button
          key={path}
          ref={path === current ? scrollIntoView : undefined}
          class="row"
          aria-label={path}
          aria-current={path === current}
          onClick={() => onPick(path)}
        >
          <span class="clip">{baseName(path)}</span>
          {path.includes("/") && <span class="grow clip muted small">{directoryOf(path)}</span>}
        </button>
      ))}
    </div>
  );
}

const scrollIntoView = (row: HTMLElement | null): void => row?.scrollIntoView({ block: "nearest" });
