/** The field and the buttons that search a conversation. */

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ConversationSearch } from "../../model/conversation/search";
import type { Transcript } from "../../model/conversation/transcript";
import { Icon } from "../../ui/Icon";
import { LiteralInput } from "../../ui/LiteralInput";
import { keepFocus } from "../../ui/keep-focus";
import { contentsOf } from "./contents";

interface Props {
  search: ConversationSearch;
  transcript: Transcript | undefined;
  onClose: () => void;
}

/** Ends the search when it is taken off the page. */
export function SearchBar({ search, transcript, onClose }: Props): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    field.current?.focus();
    return () => search.find("");
  }, []);
  const { status } = search;
  const cut = status === "none" && transcript && hasCutText(transcript);
  const words = {
    idle: "",
    found: `${search.place} of ${search.count}${transcript?.whole ? "" : "+"}`,
    searching: "Searching…",
    stalled: "Not all read",
    none: cut ? "Not found" : "None",
  };
  return (
    <div class="conversation-search">
      <div class="find" role="search">
        <LiteralInput
          inputRef={field}
          aria-label="Find in conversation"
          placeholder="Find in conversation"
          enterkeyhint="search"
          value={search.query.value}
          onText={(query) => search.find(query)}
          onKeyDown={({ key, shiftKey }) => {
            if (key === "Enter") search[shiftKey ? "newer" : "older"]();
            if (key === "Escape") onClose();
          }}
        />
        <output>{words[status]}</output>
        <button
          class="icon-button"
          aria-label="Older match"
          onMouseDown={keepFocus}
          onClick={() => search.older()}
        >
          <Icon name="chevronUp" />
        </button>
        <button
          class="icon-button"
          aria-label="Newer match"
          onMouseDown={keepFocus}
          onClick={() => search.newer()}
        >
          <Icon name="chevronDown" />
        </button>
        <button class="icon-button" aria-label="Stop finding" onClick={onClose}>
          <Icon name="close" />
        </button>
      </div>
      {cut && (
        <p class="footnote">Some long texts are cut here, and their ends were not searched.</p>
      )}
      {status === "stalled" && (
        <p class="footnote">Part of the conversation can’t be loaded now, so it isn’t searched.</p>
      )}
    </div>
  );
}

function hasCutText(transcript: Transcript): boolean {
  return transcript.items.some((item) =>
    contentsOf(item, transcript.resultOf(item)).some(({ truncated }) => truncated),
  );
}
