/** One session: its header, its terminal, the ways to type into it, and the file beside it. */

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { BackLink } from "../../ui/BackLink";
import { StatusAdvice, StatusLabel } from "../../ui/Status";
import type { Machine } from "../../client/machine";
import { Icon } from "../../ui/Icon";
import { lazy } from "../../ui/lazy";
import { useAction } from "../../ui/second-tap";
import { copyText, toastError } from "../../ui/toast";
import { SessionFacts } from "../home/SessionRow";
import { describeExit, nameOf } from "../../model/describe";
import { OfferBar } from "../home/Activity";
import type { Exit } from "../../protocol/messages";
import { Reader, ReaderPane } from "../reader";
import { TextSize } from "../../ui/TextSize";
import { touchFirst } from "../../platform/storage/preferences";
import { Compose } from "../typing/Compose";
import { DraftNote, UpgradeNote } from "../typing/DraftNote";
import { KeyBar } from "../typing/KeyBar";
import { draftFor } from "../../model/draft/orphans";
import { Attach, UploadList } from "../upload/Attach";
import { Uploads } from "../../model/uploads/queue";
import { Overlays } from "./Overlays";
import { SessionMenu } from "./SessionMenu";
import { restartSession, switchSession } from "./actions";
import { Stage } from "./mounted-terminal";
import "./session.css";

const FindBar = lazy(async () => (await import("./FindBar")).FindBar);

interface Props {
  machine: Machine;
  id: string;
}

export function SessionPage({ machine, id }: Props): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const sizer = useRef<HTMLDivElement>(null);
  const reader = useMemo(() => new Reader(machine, id), []);
  const [stage, setStage] = useState<Stage>();
  const [menu, setMenu] = useState(false);
  const [finding, setFinding] = useState(false);
  const session = machine.sessions.value?.find((each) => each.id === id);
  const name = session ? nameOf(session) : "Session";

  useLayoutEffect(() => {
    if (!element.current || !sizer.current) return;
    const made = new Stage(machine, id, element.current, sizer.current, reader);
    setStage(made);
    return () => made.dispose();
  }, []);
  useEffect(() => {
    document.title = `${name} · ${machine.name}`;
    return () => (document.title = "Transom");
  }, [name]);

  const shortcuts: Record<string, () => void> = {
    BracketLeft: () => switchSession(machine, id, -1),
    BracketRight: () => switchSession(machine, id, 1),
    KeyF: () => setFinding(true),
    KeyC: () => stage?.view.terminal.hasSelection() && copyText(stage.view.terminal.getSelection()),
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
    if (!touchFirst) stage?.focus();
  };

  const exit = stage?.view.attachment.exit.value ?? session?.exit;
  const draft = draftFor(machine, id);
  const uploads = Uploads.into(machine, draft);
  const gone = stage?.view.attachment.phase.value === "gone";
  return (
    <div class="session">
      <section class="page" aria-label="Terminal" onKeyDownCapture={shortcut}>
        <div ref={sizer} class="grid-sizer" />
        <div class="bar">
          {finding && stage ? (
            <FindBar view={stage.view} onClose={stopFinding} />
          ) : (
            <>
              <BackLink />
              <div class="session-title grow">
                <h1 class="clip">{name}</h1>
                {!machine.online && <StatusLabel machine={machine} />}
                {machine.online && session && <SessionFacts machine={machine} session={session} />}
              </div>
              <button class="icon-button" aria-label="Files" onClick={() => reader.openFiles()}>
                <Icon name="folder" />
              </button>
              <button
                class="icon-button"
                aria-label="Session menu"
                disabled={!session}
                onClick={() => setMenu(true)}
              >
                <Icon name="more" />
              </button>
            </>
          )}
        </div>
        <StatusAdvice machine={machine} />
        {session && (
          <OfferBar
            machine={machine}
            session={session}
            onOpen={(path) => reader.open({ kind: "file", path })}
          />
        )}
        <div class="terminal-area">
          <div ref={element} class="stage" />
          {stage && <Overlays stage={stage} />}
        </div>
        {(gone || exit) && <DraftNote draft={draft} />}
        {gone && draft.text.value && (
          <div class="dock ended">
            <p class="grow">Unsent message</p>
            <CopyDraft machine={machine} id={id} />
          </div>
        )}
        {exit && !gone && <Ended machine={machine} id={id} exit={exit} listed={!!session} />}
        {stage && !exit && !gone && (
          <div class="dock">
            {/* Above the keys, which must not move under a finger when a note comes or goes. */}
            {!draft.wait.value && !draft.note.value && <UpgradeNote machine={machine} />}
            <DraftNote
              draft={draft}
              pressEnter={machine.online ? () => stage.keyboard.press("\r") : undefined}
            />
            <UploadList uploads={uploads} />
            {touchFirst && <KeyBar keyboard={stage.keyboard} />}
            <Compose
              draft={draft}
              keyboard={stage.keyboard}
              look={() => stage.look()}
              onSend={() => {
                stage.fit();
                stage.view.jumpToEnd();
              }}
            >
              <Attach uploads={uploads} />
            </Compose>
          </div>
        )}
      </section>
      <ReaderPane reader={reader} />
      {menu && session && (
        <SessionMenu machine={machine} session={session} onClose={() => setMenu(false)}>
          <button class="row" onClick={find}>
            <Icon name="search" /> Find in history
          </button>
          <TextSize />
        </SessionMenu>
      )}
    </div>
  );
}

function Ended({
  machine,
  id,
  exit,
  listed,
}: Props & { exit: Exit; listed: boolean }): JSX.Element {
  const restart = useAction(() => restartSession(machine, id), toastError);
  return (
    <div class="dock ended">
      <p class={`grow ${exit.code === 0 ? "" : "failed"}`} role="status">
        {describeExit(exit)}
      </p>
      <CopyDraft machine={machine} id={id} />
      {listed && (
        <button class="button primary" aria-disabled={restart.busy} onClick={restart.run}>
          <Icon name="restart" size={18} /> Restart
        </button>
      )}
    </div>
  );
}

function CopyDraft({ machine, id }: Props): JSX.Element | null {
  const unsent = draftFor(machine, id).text.value;
  if (!unsent) return null;
  return (
    <button class="button quiet" onClick={() => copyText(unsent)}>
      Copy draft
    </button>
  );
}
