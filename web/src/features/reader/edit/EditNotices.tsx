/** The banner over the editor that says what stands between the text and the file. */

import type { JSX } from "preact";
import { baseName } from "../../../model/paths/names";
import { messageOf } from "../../../protocol/errors";
import { copyText } from "../../../ui/toast";
import { Banner, TextButton } from "../../../ui/viewers/controls";
import { usePage } from "../page-parts";
import type { FileEdit } from "./file-edit";

interface Props {
  edit: FileEdit;
  path: string;
  /** Undefined while the two versions are shown. */
  onCompare?: () => void;
  onEncoding: () => void;
}

/** One banner on saving, the most pressing, and one on the browser's storage. */
export function EditNotices({ edit, path, onCompare, onEncoding }: Props): JSX.Element {
  const { online } = usePage().reader.session.machine;
  const copy = <TextButton onClick={() => copyText(edit.text.peek())}>Copy text</TextButton>;
  const [problem, readError] = [edit.problem.value, edit.readError.value];
  const [whyReadOnly, isUnsaved] = [edit.whyReadOnly.value, edit.isUnsaved.value];
  // A refusal has the whole path, which would fill the banner, and which the header shows.
  const short = (text: string): string => text.replace(`“${path}”`, () => `“${baseName(path)}”`);
  const onSaving = (): JSX.Element | undefined => {
    if (edit.isSaving.value && !online) {
      return (
        <Banner text="It will be saved when the connection is back.">
          <TextButton onClick={() => edit.cancelSave()}>Cancel</TextButton>
        </Banner>
      );
    }
    if (problem && isUnsaved) {
      const verdict = problem.includes("be saved") ? "" : "Not saved. ";
      return (
        <Banner failed text={verdict + short(problem)}>
          {copy}
        </Banner>
      );
    }
    if (readError || whyReadOnly) {
      const reason = short(readError ? messageOf(readError) : (whyReadOnly ?? ""));
      const text = readError || reason.includes("read-only") ? reason : `Read-only. ${reason}`;
      return (
        <Banner failed={isUnsaved} text={text}>
          {isUnsaved && copy}
          {!edit.base.value?.isExact && <TextButton onClick={onEncoding}>Encoding</TextButton>}
        </Banner>
      );
    }
    if (!edit.theirs.value || !onCompare) return undefined;
    return (
      <Banner text="The file has changed on the computer.">
        <TextButton onClick={onCompare}>Compare</TextButton>
      </Banner>
    );
  };
  return (
    <>
      {onSaving()}
      {edit.keeper.failed.value && (
        <Banner failed text="The browser can’t store this edit. Save it before you close the app.">
          {!problem && copy}
        </Banner>
      )}
    </>
  );
}
