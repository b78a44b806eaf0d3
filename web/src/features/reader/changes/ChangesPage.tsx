/** The page that shows all the files of a change, one under the other. */

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { commentsOf } from "../../../model/comments";
import { until } from "../../../platform/until";
import { pageVisible } from "../../../platform/visibility";
import { hasCode, messageOf } from "../../../protocol/errors";
import type { ComparedFile, Comparison } from "../../../protocol/messages";
import { toastError } from "../../../ui/toast";
import { Banner, EmptyState, TextButton, ToolButton } from "../../../ui/viewers/controls";
import { ErrorState, Header, usePage } from "../page-parts";
import type { ChangesPageEntry } from "../page-stack";
import { type ChangesActions, ChangesContext, useChanges } from "./actions";
import { ChangeList, type Summary } from "./change-list";
import { Chooser } from "./Chooser";
import { PlainChanges } from "./fallback/PlainChanges";
import { Footer } from "./Footer";
import type { Anchor } from "./layout";
import { FileActions } from "./line-actions";
import { Overview } from "./Overview";
import { PictureSheet } from "./PictureSheet";
import { SectionList } from "./SectionList";
import { fixedPart, sectionOf } from "./sections";
import { seenMarksOf } from "./seen";
import { ConfirmStaging, FileListSheet, StagedOtherwise, StagingFailed } from "./sheets";
import { type StagingVerb, changeIndex, onlyInIndex, stagedOtherwise } from "./staging";
import { Waiting } from "./Waiting";
import "../../../ui/viewers/diff/diff.css";
import "./changes.css";

const OVERVIEW = { key: "", height: 110 };

/** What is chosen and how far it is scrolled are kept in `page`, so that a reload finds them. */
export function ChangesPage({ page }: { page: ChangesPageEntry }): JSX.Element {
  const { reader } = usePage();
  const [choices, setChoices] = useState(0);
  const choose = (comparison: Comparison, root = page.root): void => {
    Object.assign(page, { comparison, root, anchor: undefined });
    reader.pages.save();
    setChoices((count) => count + 1);
  };
  if (reader.supports("review") === false) {
    return (
      <>
        <Header title="Changes" />
        <PlainChanges />
      </>
    );
  }
  return <Compared key={choices} page={page} choose={choose} />;
}

/** One comparison. Choosing another replaces it. */
function Compared(props: {
  page: ChangesPageEntry;
  choose: ChangesActions["choose"];
}): JSX.Element {
  const { page, choose } = props;
  const { reader, covered } = usePage();
  const { machine } = reader.session;
  const [sheet, setSheet] = useState<JSX.Element>();
  const [jump, setJump] = useState<Anchor>(page.anchor ?? { section: OVERVIEW.key });
  const close = (): void => setSheet(undefined);
  const remember = (change: Partial<ChangesPageEntry>): void => {
    Object.assign(page, change);
    reader.pages.save();
  };
  const jumpTo = (section: string): void => {
    remember({ anchor: { section } });
    setJump({ section });
  };

  const actions = useMemo((): ChangesActions => {
    const { root, comparison = { kind: "working" } } = page;
    const request = { id: reader.scope.id, root, comparison };
    const list = new ChangeList(machine.files, seenMarksOf(machine), request);
    void list.refresh();
    const staging = signal<ComparedFile[]>([]);
    const apply = async (verb: StagingVerb, entries: ComparedFile[]): Promise<void> => {
      close();
      staging.value = staging.peek().concat(entries);
      const before = list.entries;
      await changeIndex(machine, page.root ?? "", verb, entries).catch((error: unknown) => {
        if (list.isClosed || !hasCode(error, "failed")) return toastError(error);
        const failure = { verb, entries, complaint: messageOf(error) };
        setSheet(<StagingFailed {...failure} onClose={close} />);
      });
      // A failure may have come after some of the files, or after all if the answer was lost.
      void list.refresh();
      // The next tap's reading may take the place of that one.
      await until(() => !list.isReading.value || !machine.online);
      const paths = stagedOtherwise(entries, before, list.entries);
      if (paths.length > 0) setSheet(<StagedOtherwise paths={paths} onClose={close} />);
      const done = new Set(entries);
      staging.value = staging.peek().filter((entry) => !done.has(entry));
    };
    return {
      list,
      staging,
      selection: signal(undefined),
      choose,
      changeIndex(verb, entries) {
        if (entries.length === 1 && staging.peek().some((entry) => entry === entries[0])) return;
        const paths = onlyInIndex(entries, list.entries);
        const run = (): void => void apply(verb, entries);
        if (paths.length === 0) run();
        else setSheet(<ConfirmStaging verb={verb} paths={paths} onConfirm={run} onClose={close} />);
      },
      showChooser: () =>
        setSheet(<Chooser root={page.root} current={comparison} onClose={close} />),
      showMenu: (file) => setSheet(<FileActions file={file} onClose={close} />),
      showPicture: (file, side) =>
        setSheet(<PictureSheet file={file} first={side} onClose={close} />),
      leave: ({ key }) => page.anchor?.section === key && jumpTo(key),
    };
  }, []);
  const { list, selection } = actions;
  useLayoutEffect(() => {
    const stops = [
      list.summary.subscribe((summary) => summary && remember({ root: summary.root })),
      // The lines stay selected while their comment is written.
      commentsOf(reader.session).composing.subscribe(
        (open) => open || (selection.value = undefined),
      ),
      () => list.close(),
    ];
    return () => stops.forEach((stop) => stop());
  }, []);
  useReturn(!covered && pageVisible.value && machine.online, () => void list.refresh());

  const showFiles = (): void => {
    const onChoose = ({ key }: { key: string }): void => {
      close();
      jumpTo(key);
    };
    setSheet(<FileListSheet onChoose={onChoose} onClose={close} />);
  };
  return (
    <ChangesContext.Provider value={actions}>
      <Header title={titleOf(list.summary.value)} directory={list.summary.value?.root ?? page.root}>
        <ToolButton
          icon="branch"
          label="Choose what to compare"
          onClick={() => actions.showChooser()}
        />
        <ToolButton icon="restart" label="Refresh" onClick={() => void list.refresh()} />
      </Header>
      <Body page={page} jump={jump} onScroll={(anchor) => remember({ anchor })} />
      <Footer onShowFiles={showFiles} />
      {sheet}
    </ChangesContext.Provider>
  );
}

/** The overview scrolls away, so the title says when it isn't the working tree that is shown. */
function titleOf(summary: Summary | undefined): string {
  if (summary?.commit) return `Commit ${summary.commit.id.slice(0, 7)}`;
  return summary?.base ? `Branch ${summary.branch || "HEAD"}` : "Changes";
}

interface BodyProps {
  page: ChangesPageEntry;
  jump: Anchor;
  onScroll: (anchor: Anchor) => void;
}

function Body({ page, jump, onScroll }: BodyProps): JSX.Element {
  const actions = useChanges();
  const { list } = actions;
  const [summary, files, error] = [list.summary.value, list.files.value, list.error.value];
  const retry = (): void => void list.refresh();
  if (!summary && !error) return <Waiting />;
  if (!summary && hasCode(error, "not_found")) {
    const isWorking = (page.comparison?.kind ?? "working") === "working";
    return (
      <EmptyState
        icon="branch"
        title={isWorking ? "No repository here" : "Nothing to compare"}
        text={messageOf(error)}
      >
        {!isWorking && (
          <button class="button" onClick={() => actions.showChooser()}>
            Choose something else
          </button>
        )}
      </EmptyState>
    );
  }
  if (!summary) return <ErrorState error={error} onRetry={retry} />;

  const overview = fixedPart("overview", OVERVIEW.height, () => <Overview summary={summary} />);
  return (
    <>
      {error !== undefined && (
        <Banner failed text={`This may be out of date or incomplete. ${messageOf(error)}`}>
          <TextButton onClick={retry}>Try again</TextButton>
        </Banner>
      )}
      <Activity />
      <SectionList
        sections={[{ key: OVERVIEW.key, parts: [overview] }, ...files.map(sectionOf)]}
        jump={jump}
        keepInView=".change-row.selected"
        onScroll={onScroll}
        // The overview is the first section.
        onDrawn={(first, last) =>
          list.diffs.load(files, { first: Math.max(0, first - 1), last: last - 1 })
        }
      />
    </>
  );
}

/** A thin bar under the header, while the list is read or files are staged. */
function Activity(): JSX.Element {
  const { list, staging } = useChanges();
  const isBusy = list.isReading.value || staging.value.length > 0;
  return (
    <div class="change-activity">
      {isBusy && <div class="delayed" role="progressbar" aria-label="Updating" />}
    </div>
  );
}

/** Calls `onReturn` each time that `isPresent` becomes true again. */
function useReturn(isPresent: boolean, onReturn: () => void): void {
  const wasPresent = useRef(false);
  useLayoutEffect(() => {
    if (isPresent && wasPresent.current) onReturn();
    wasPresent.current ||= isPresent;
  }, [isPresent]);
}
