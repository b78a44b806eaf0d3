/** One session's page: its header, its terminal or conversation, and places for what other features add. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ViewChoice } from "../../model/conversation/view-choice";
import { nameOf } from "../../model/describe";
import type { SessionModel } from "../../model/session";
import { touchFirst } from "../../platform/storage/preferences";
import { BackLink } from "../../ui/BackLink";
import { Icon } from "../../ui/Icon";
import { SessionFacts } from "../../ui/SessionFacts";
import { StatusAdvice, StatusLabel } from "../../ui/Status";
import { TextSize } from "../../ui/TextSize";
import { lazy } from "../../ui/lazy";
import { copyText } from "../../ui/toast";
import { AgentLeft, CopyDraft, Ended } from "./EndedDock";
import { FitBar } from "./FitBar";
import { OfferBar } from "./OfferBar";
import { Overlays } from "./Overlays";
import { SessionMenu } from "./SessionMenu";
import { ViewSwitch } from "./ViewSwitch";
import { switchSession } from "./actions";
import { useFollowRestart } from "./follow-restart";
import { MountedTerminal, type SoftKeyboard, type TerminalParts } from "./mounted-terminal";
import { swipeHandlers } from "./swipe";
import "./session.css";

const FindBar = lazy(async () => (await import("./FindBar")).FindBar);

interface Props<Keyboard extends SoftKeyboard> extends TerminalParts<Keyboard> {
  session: SessionModel;
  choice: ViewChoice;
  /** Draws the conversation, while that is the view. */
  conversation: (find: { finding: boolean; onStopFinding: () => void }) => ComponentChildren;
  /** What the header has beside the session's name. */
  badge: ComponentChildren;
  /** What floats over either view. */
  overlay: ComponentChildren;
  /** Draws the first rows of the menu. */
  menuRows: (closeMenu: () => void) => ComponentChildren;
  /** The Files button was pressed. */
  onOpenFiles: () => void;
  /** The user wants to see the file that `transom show` offered. */
  onOpenFile: (path: string) => void;
  /** Draws what is under either view while the session runs. */
  controls: (terminal: MountedTerminal<Keyboard>) => ComponentChildren;
  /** What is under the terminal once the session has ended or is gone. */
  noteAfterEnd: ComponentChildren;
  /** What lies beside the terminal, or over it on a phone. */
  children: ComponentChildren;
}

/** Shows one session for its whole life: `session`, `choice` and the `TerminalParts` are read only once. */
export function SessionPage<Keyboard extends SoftKeyboard>(props: Props<Keyboard>): JSX.Element {
  const { session, choice } = props;
  const { machine, info, agent, exit, gone } = session;
  const conversing = choice.view.value === "conversation" && !gone;
  const switchable = !gone && (agent !== undefined || conversing);
  const container = useRef<HTMLDivElement>(null);
  const sizer = useRef<HTMLDivElement>(null);
  const conversation = useRef<HTMLDivElement>(null);
  const [mounted, setMounted] = useState<MountedTerminal<Keyboard>>();
  const [menu, setMenu] = useState(false);
  const [finding, setFinding] = useState(false);
  const name = info ? nameOf(info, agent) : "Session";
  const swipes = useMemo(
    () => swipeHandlers((direction) => switchSession(session, direction === "left" ? 1 : -1)),
    [],
  );

  useLayoutEffect(() => {
    if (!container.current || !sizer.current) return;
    const terminal = new MountedTerminal(session, choice, container.current, sizer.current, props);
    setMounted(terminal);
    return () => terminal.dispose();
  }, []);
  const stopFinding = (): void => {
    setFinding(false);
    if (touchFirst) return;
    // The shortcuts need the focus to be within the page, and in the list it lets keys scroll.
    const list = conversation.current?.querySelector<HTMLElement>('[tabindex="0"]');
    (list ?? conversation.current ?? mounted)?.focus();
  };
  useLayoutEffect(stopFinding, [mounted, conversing]);
  useEffect(() => {
    document.title = `${name} · ${machine.name}`;
    return () => (document.title = "Transom");
  }, [name, machine.name]);
  useFollowRestart(session);

  const shortcuts: Record<string, () => void> = {
    BracketLeft: () => switchSession(session, -1),
    BracketRight: () => switchSession(session, 1),
    KeyF: () => setFinding(true),
    KeyC: () => {
      const selected = conversing && getSelection()?.toString();
      if (selected) copyText(selected);
      else if (!conversing && mounted?.view.terminal.hasSelection()) mounted.view.selection.copy();
    },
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
  const openFiles = (): void => {
    setMenu(false);
    props.onOpenFiles();
  };

  return (
    <div class="session">
      <section
        class={conversing ? "page conversing" : "page"}
        aria-label={conversing ? "Conversation" : "Terminal"}
        onKeyDownCapture={shortcut}
      >
        <div ref={sizer} class="grid-sizer" />
        <div class="bar">
          {finding && mounted && !conversing ? (
            <FindBar view={mounted.view} onClose={stopFinding} />
          ) : (
            <>
              <BackLink />
              <div class="session-title grow">
                <h1 class="clip">{name}</h1>
                {!machine.online && <StatusLabel machine={machine} />}
                {machine.online && info && <SessionFacts machine={machine} info={info} />}
              </div>
              {props.badge}
              {switchable && <ViewSwitch choice={choice} />}
              <button class="icon-button files" aria-label="Files" onClick={props.onOpenFiles}>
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
        {mounted && !conversing && <FitBar terminal={mounted} />}
        <div class="terminal-area">
          <div ref={container} class="stage" inert={conversing} />
          {mounted && !conversing && <Overlays terminal={mounted} />}
          {conversing && (
            <div ref={conversation} class="conversation" tabIndex={-1} {...swipes}>
              {props.conversation({ finding, onStopFinding: stopFinding })}
            </div>
          )}
          {!gone && props.overlay}
        </div>
        {(gone || exit) && props.noteAfterEnd}
        {gone && session.draft.text.value && (
          <div class="dock ended">
            <p class="grow">Unsent message</p>
            <CopyDraft session={session} />
          </div>
        )}
        {exit && !gone && <Ended session={session} exit={exit} />}
        {mounted &&
          !exit &&
          !gone &&
          (conversing && !agent ? (
            <AgentLeft choice={choice} />
          ) : (
            <div class="dock">{props.controls(mounted)}</div>
          ))}
      </section>
      {props.children}
      {menu && info && (
        <SessionMenu session={session} info={info} onClose={() => setMenu(false)}>
          {props.menuRows(() => setMenu(false))}
          <button class="row" onClick={find}>
            <Icon name="search" /> Find in {conversing ? "conversation" : "history"}
          </button>
          {switchable && (
            <button class="row" onClick={openFiles}>
              <Icon name="folder" /> Browse files
            </button>
          )}
          {!conversing && <TextSize />}
        </SessionMenu>
      )}
    </div>
  );
}
