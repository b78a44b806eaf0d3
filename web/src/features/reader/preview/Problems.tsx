/** The button that counts a previewed page's errors, and the sheet that lists them. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Preview } from "../../../model/preview/preview";
import { MAX_PROBLEMS } from "../../../model/preview/problems";
import { messageOf } from "../../../protocol/errors";
import { Icon } from "../../../ui/Icon";
import { Sheet } from "../../../ui/Sheet";
import { toast } from "../../../ui/toast";
import { usePage } from "../page-parts";

interface Props {
  preview?: Preview;
  /** The user wants the site's cookies and storage cleared. */
  onForget: () => void;
}

/** For a preview's toolbar. */
export function ProblemsButton({ preview, onForget }: Props): JSX.Element {
  const [listing, setListing] = useState(false);
  const count = preview?.problems.list.value.length ?? 0;
  return (
    <>
      <button
        class={count > 0 ? "icon-button preview-count" : "icon-button"}
        aria-label={`Errors: ${count}`}
        disabled={!preview}
        onClick={() => setListing(true)}
      >
        <Icon name="alert" />
        {count > 0 && <span>{count}</span>}
      </button>
      {listing && preview && (
        <ProblemList preview={preview} onForget={onForget} onClose={() => setListing(false)} />
      )}
    </>
  );
}

function ProblemList(props: Required<Props> & { onClose: () => void }): JSX.Element {
  const { preview, onForget, onClose } = props;
  const { reader } = usePage();
  const { problems, site, path } = preview;
  // The page may go on adding to them. What goes into the message is what the user was shown.
  const [{ list, report }] = useState(() => ({
    list: problems.list.peek(),
    report: problems.report(site.base + path.peek()),
  }));
  const [refusal, setRefusal] = useState<string>();
  const addToMessage = (): void => {
    try {
      reader.session.draft.append(report);
    } catch (error) {
      return setRefusal(messageOf(error));
    }
    onClose();
    if (reader.covering.peek()) reader.pages.close();
    else toast("The errors are in the message box.");
  };
  const forget = (): void => {
    onClose();
    onForget();
  };
  return (
    <Sheet title="Errors" onClose={onClose}>
      <div class="stack">
        {list.length === 0 && (
          <p class="muted">No console error or failed request has been seen.</p>
        )}
        {list.length >= MAX_PROBLEMS && (
          <p class="muted small">These are the latest {list.length}.</p>
        )}
        {list.length > 0 && (
          <ul class="preview-problems mono" tabIndex={0} aria-label="Errors">
            {list.map(({ text, count }) => (
              <li key={text}>
                {count > 1 && <b>{count}× </b>}
                {text}
              </li>
            ))}
          </ul>
        )}
        {refusal && (
          <p class="error" role="alert">
            {refusal}
          </p>
        )}
        {list.length > 0 && (
          <button class="button primary" onClick={addToMessage}>
            Add to message
          </button>
        )}
        <button class="button quiet" onClick={forget}>
          Clear cookies and storage
        </button>
      </div>
    </Sheet>
  );
}
