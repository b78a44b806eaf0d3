/** Pictures, from their bytes or from the text of an SVG. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { baseName } from "../../../model/paths/names";
import { EmptyState, Loading, Toolbar } from "../controls";
import type { BlobViewerProps, TextViewerProps } from "../props";
import { useTextSource } from "../text/source";
import { svgUrl } from "./svg";
import { Zoom } from "./Zoom";

/** Shows a picture in any raster format that the browser draws. */
export function ImageViewer({ blob, fileName }: BlobViewerProps): JSX.Element {
  const url = useMemo(() => URL.createObjectURL(blob), [blob]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return <Picture url={url} fileName={fileName} />;
}

/** Shows an SVG once all of it has arrived. */
export function SvgViewer({ text, fileName, tools }: TextViewerProps): JSX.Element {
  const source = useTextSource(text);
  const loading = source.loading.value;
  const url = useMemo(
    () => (loading ? undefined : svgUrl(source.buffer.toString())),
    [source, loading],
  );
  return url ? <Picture vector url={url} fileName={fileName} tools={tools} /> : <Loading />;
}

interface Props {
  url: string;
  fileName?: string;
  /** It has no size in pixels, and may be drawn as large as there is room. */
  vector?: boolean;
  tools?: ComponentChildren;
}

function Picture({ url, fileName = "Picture", vector, tools }: Props): JSX.Element {
  const [size, setSize] = useState<{ width: number; height: number }>();
  const [broken, setBroken] = useState<string>();

  if (broken === url) {
    const text =
      "It is damaged, or of a kind that this browser doesn't draw. You can still download it.";
    return (
      <>
        <EmptyState icon="alert" title="This picture can't be shown" text={text} />
        {tools && <Toolbar>{tools}</Toolbar>}
      </>
    );
  }
  const facts = (
    <span class="toolbar-fact">{size && !vector && `${size.width} × ${size.height}`}</span>
  );
  return (
    <Zoom label="Picture" tools={tools ?? facts}>
      <img
        class="picture"
        src={url}
        alt={baseName(fileName)}
        draggable={false}
        style={
          size && {
            "--ratio": size.width / size.height,
            "--natural": vector ? "100cqw" : `${Math.max(size.width, 96)}px`,
          }
        }
        onLoad={({ currentTarget: { naturalWidth, naturalHeight } }) =>
          setSize({ width: naturalWidth || 300, height: naturalHeight || 150 })
        }
        onError={() => setBroken(url)}
      />
    </Zoom>
  );
}
