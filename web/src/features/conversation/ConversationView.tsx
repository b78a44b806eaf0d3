/** An agent's conversation, or why it can't be shown. It loads apart from the terminal's code. */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { ConversationFeed } from "../../model/conversation/feed";
import { ConversationSearch } from "../../model/conversation/search";
import type { SessionModel } from "../../model/session";
import { Banner, EmptyState, Loading, TextButton } from "../../ui/viewers/controls";
import { ItemList } from "./ItemList";
import { SearchBar } from "./SearchBar";
import { searchedText } from "./contents";
import type { Paths } from "./path-links";
import "./conversation.css";

interface Props {
  session: SessionModel;
  feed: ConversationFeed;
  paths: Paths;
  /** Whether the search bar is open. */
  finding: boolean;
  onStopFinding: () => void;
  onShowTerminal: () => void;
}

/** Fills its parent, which must be a flex column with a height. */
export function ConversationView(props: Props): JSX.Element {
  const { session, feed, paths, onShowTerminal } = props;
  const cwd = session.info?.cwd ?? "";
  const search = useMemo(
    () =>
      new ConversationSearch(feed, (item, result) =>
        searchedText(item, result, session.info?.cwd ?? ""),
      ),
    [],
  );
  useLayoutEffect(() => () => search.dispose(), []);
  const { agent, exit } = session;
  const failure = feed.failure.value;
  // What was read stays when the agent has left, but not when it has left that conversation.
  const transcript = agent && !agent.conversation ? undefined : feed.transcript.value;
  const loading = !transcript && agent?.conversation !== undefined;
  const showTerminal = <TextButton onClick={onShowTerminal}>Show the terminal</TextButton>;
  return (
    <>
      {props.finding && (
        <SearchBar search={search} transcript={transcript} onClose={props.onStopFinding} />
      )}
      {failure && (
        <Banner failed text={`The conversation can’t be read just now. ${failure}`}>
          {showTerminal}
        </Banner>
      )}
      {transcript && (transcript.items.length > 0 || !transcript.whole) ? (
        <ItemList
          key={transcript.origin}
          {...{ feed, transcript, search, paths, cwd }}
          sending={session.draft.sending}
        />
      ) : loading ? (
        !failure && <Loading />
      ) : (
        <EmptyState
          icon="chat"
          title={exit || !agent ? "No conversation" : "No conversation yet"}
          text={
            exit || !agent
              ? "The agent left none that can be read."
              : `Your messages and the answers of ${agent.name} appear here, if Transom can read its transcript. The terminal shows everything.`
          }
        >
          {showTerminal}
        </EmptyState>
      )}
    </>
  );
}
