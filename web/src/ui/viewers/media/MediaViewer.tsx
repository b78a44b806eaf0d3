/** Video and audio, in the browser's own player. */

import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { baseName } from "../../../model/paths/names";
import { Banner, EmptyState } from "../controls";
import type { BlobViewerProps } from "../props";
import "./media.css";

const NO_PICTURE =
  "Only the sound can be played. There is no picture, or this browser lacks its codec.";

/** Nothing plays until the user starts it. */
export function MediaViewer({ blob, fileName = "", downloadButton }: BlobViewerProps): JSX.Element {
  const url = useMemo(() => URL.createObjectURL(blob), [blob]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  const [failed, setFailed] = useState<string>();
  const [soundOnly, setSoundOnly] = useState<string>();

  if (failed === url) {
    const text = "This browser lacks its codec, or the file is damaged or still being written.";
    return (
      <EmptyState icon="alert" title="This can't be played" text={text}>
        {downloadButton}
      </EmptyState>
    );
  }
  const player = {
    controls: true,
    preload: "auto",
    "aria-label": baseName(fileName),
    onError: () => setFailed(url),
  } as const;
  const isSound = /\.(?:wav|mp3|ogg|oga|opus|m4a|aac|flac|weba)$/i.test(fileName);
  return (
    <>
      {soundOnly === url && <Banner text={NO_PICTURE}>{downloadButton}</Banner>}
      <div class="media-viewer">
        {isSound || soundOnly === url ? (
          <audio {...player} src={url} />
        ) : (
          <video
            {...player}
            // Without a start time, Safari shows no first frame.
            src={`${url}#t=0.001`}
            playsInline
            onLoadedData={({ currentTarget }) => currentTarget.videoWidth || setSoundOnly(url)}
          />
        )}
      </div>
    </>
  );
}
