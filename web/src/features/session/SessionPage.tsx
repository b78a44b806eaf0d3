/** One session's page: its header, its terminal, and places for what other features add. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { describeExit, nameOf } from "../../model/describe";
import type { SessionModel } from "../../model/session";
import { touchFirst } from "../../platform/storage/preferences";
import type { Exit } from "../../protocol/messages";
import { BackLink } from "../../ui/BackLink";
import { Icon } from "../../ui/Icon";
import { SessionFacts } from "../../ui/SessionFacts";
import { StatusAdvice, StatusLabel } from "../../ui/Status";
import { TextSize } from "../../ui/TextSize";
import { lazy } from "../../ui/lazy";
import { useAction } from "../../ui/second-tap";
import { copyText, toastError } from "../../ui/toast";
import { OfferBar } from "./OfferBar";
import { Overlays } from "./Overlays";
import { SessionMenu } from "./SessionMenu";
import { restartAndShow, switchSession } from "./actions";
import { MountedTerminal, type SoftKeyboard, type TerminalParts } from "./mounted-terminal";
import "./session.css";

const FindBar = lazy(async () => (await import("./FindBar")).FindBar);

interface Props<Keyboard extends SoftKeyboard> extends TerminalParts<Keyboard> {
  session: SessionModel;
  /** The Files button was pressed. */
  onOpenFiles: () => void;
  /** The user wants to see the file that `transom show` offered. */
  onOpenFile: (path: string) => void;
  /** Draws what is under the terminal while the session runs. */
  controls: (terminal: MountedTerminal<Keyboard>) => ComponentChildren;
  /** What is under the terminal once the session has ended or is gone. */
  noteAfterEnd: ComponentChildren;
  /** What lies beside the terminal, or over it on a phone. */
  children: ComponentChildren;
}

/** Shows one session for its whole life: `session` and the `TerminalParts` are read only once. */
export function SessionPage<Keyboard extends SoftKeyboard>(props: Props<Keyboard>): JSX.Element {
  const { session } = props;
  const { machine, info, exit, gone } = session;
  const container = useRef<HTMLDivElement>(null);
  const sizer = useRef<HTMLDivElement>(null);
  const [mounted, setMounted] = useState<MountedTerminal<Keyboard>>();
  const [menu, setMenu] = useState(false);
  const [finding, setFinding] = useState(false);
  const name = info ? nameOf(info) : "Session";

  useLayoutEffect(() => {
    if (!container.current || !sizer.current) return;
    const terminal = new MountedTerminal(session, container.current, sizer.current, props);
    setMounted(terminal);
    return () => terminal.dispose();
  }, []);
  useEffect(() => {
    document.title = `${name} · ${machine.name}`;
    return () => (document.title = "Transom");
  }, [name]);

  const shortcuts: Record<string, () => void> = {
    BracketLeft: () => switchSession(session, -1),
    BracketRight: () => switchSession(session, 1),
    KeyF: () => setFinding(true),
    KeyC: () =>
      mounted?.view.terminal.hasSelection() && copyText(mounted.view.terminal.getSelection()),
  };
  const shortcut = (event: KeyboardEvent): void => {
    const action = event.ctrlKey && event.shiftKey && !event.altKey && shortcuts[event.code];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
  const find = (): void => {
    setMenu(false);
    setFinding(true);
  };
  const stopFinding = (): void => {
    setFinding(false);
    if (!touchFirst) mounted?.focus();
  };

  return (
    <div class="session">
      <section class="page" aria-label="Terminal" onKeyDownCapture={shortcut}>
        <div ref={sizer} class="grid-sizer" />
        <div class="bar">
          {finding && mounted ? (
            <FindBar view={mounted.view} onClose={stopFinding} />
          ) : (
            <>
              <BackLink />
              <div class="session-title grow">
                <h1 class="clip">{name}</h1>
                {!machine.online && <StatusLabel machine={machine} />}
                {machine.online && info && <SessionFacts machine={machine} info={info} />}
              </div>
              <button class="icon-button" aria-label="Files" onClick={props.onOpenFiles}>
                <Icon name="folder" />
              </button>
              <button
                class="icon-button"
                aria-label="Session menu"
                disabled={!info}
                onClick={() => setMenu(true)}
              >
                <Icon name="more" />
              </button>
            </>
          )}
        </div>
        <StatusAdvice machine={machine} />
        {info && <OfferBar session={session} onOpen={props.onOpenFile} />}
        <div class="terminal-area">
          <div ref={container} class="stage" />
          {mounted && <Overlays terminal={mounted} />}
        </div>
        {(gone || exit) && props.noteAfterEnd}
        {gone && session.draft.text.value && (
          <div class="dock ended">
            <p class="grow">Unsent message</p>
            <CopyDraft session={session} />
          </div>
        )}
        {exit && !gone && <Ended session={session} exit={exit} />}
        {mounted && !exit && !gone && <div class="dock">{props.controls(mounted)}</div>}
      </section>
      {props.children}
      {menu && info && (
        <SessionMenu session={session} info={info} onClose={() => setMenu(false)}>
          <button class="row" onClick={find}>
            <Icon name="search" /> Find in history
          </button>
          <TextSize />
        </SessionMenu>
      )}
    </div>
  );
}

function Ended({ session, exit }: { session: SessionModel; exit: Exit }): JSX.Element {
  const restart = useAction(() => restartAndShow(session), toastError);
  return (
    <div class="dock ended">
      <p class={`grow ${exit.code === 0 ? "" : "failed"}`} role="status">
        {describeExit(exit)}
      </p>
      <CopyDraft session={session} />
      {session.info && (
        <button class="button primary" aria-disabled={restart.busy} onClick={restart.run}>
          <Icon name="restart" size={18} /> Restart
        </button>
      )}
    </div>
  );
}

function CopyDraft({ session }: { session: SessionModel }): JSX.Element | null {
  const unsent = session.draft.text.value;
  if (!unsent) return null;
  return (
    <button class="button quiet" onClick={() => copyText(unsent)}>
      Copy draft
    </button>
  );
}
