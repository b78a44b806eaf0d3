/** The banners that say how what is shown differs from the file as it is now. */

import type { JSX } from "preact";
import { Banner, TextButton } from "../../../ui/viewers/controls";
import { encodingName } from "./encoding-name";
import type { OpenFile } from "./open-file";

/** Says that the file was read only in part, or has changed since. */
export function ReadNotices({ file }: { file: OpenFile }): JSX.Element {
  const reload = <TextButton onClick={() => file.reload()}>Reload</TextButton>;
  const [failure, shortfall] = [file.text.failure.value, file.text.shortfall.value];
  const outdated = file.outdated.value;
  return (
    <>
      {shortfall && <Banner failed text={shortfall} />}
      {failure ? (
        <Banner failed text={`Only part of the file was read. ${failure}`}>
          {reload}
        </Banner>
      ) : outdated === "gone" ? (
        <Banner text="This file has been moved or deleted." />
      ) : (
        outdated && <Banner text="This file has changed.">{reload}</Banner>
      )}
    </>
  );
}

/** Names any encoding but UTF-8, and says when bytes could not be decoded. */
export function EncodingNotice(props: { file: OpenFile; onList: () => void }): JSX.Element | null {
  const { file, onList } = props;
  const { text } = file;
  const hasText = text.extent.value.end > 0 && file.content.value?.kind === "text";
  const [isUtf8, { hasInvalid }] = [text.charset === "utf-8", text.buffer];
  if (!hasText || (isUtf8 && !hasInvalid)) return null;
  const name = encodingName(text.charset);
  return (
    <Banner
      text={hasInvalid ? `Bytes that aren't ${name} are shown as \ufffd.` : `Read as ${name}`}
    >
      {!isUtf8 && (
        <TextButton onClick={() => file.readAs({ charset: "utf-8" })}>Use UTF-8</TextButton>
      )}
      <TextButton onClick={onList}>{isUtf8 ? "Encoding" : "Other"}</TextButton>
    </Banner>
  );
}
