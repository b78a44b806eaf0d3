/** Pictures. An SVG is only ever the source of an image, where it can run and fetch nothing. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { baseName } from "../../../model/paths/names";
import { Blank, Toolbar, Waiting } from "../../../features/reader/page-parts";
import type { RenderedProps } from "../../../features/reader/file/FilePage";
import { Zoom } from "./Zoom";

interface Props {
  source: Blob | string;
  name: string;
  children?: ComponentChildren;
}

export function ImageView({ source, name, children }: Props): JSX.Element {
  const url = useMemo(
    () => (typeof source === "string" ? source : URL.createObjectURL(source)),
    [source],
  );
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  const [size, setSize] = useState<{ width: number; height: number }>();
  const [broken, setBroken] = useState<string>();

  if (broken === url) {
    const text =
      "It is damaged, or of a kind that this browser doesn't draw. You can still download it.";
    return (
      <>
        <Blank icon="alert" title="This picture can't be shown" text={text} />
        {children && <Toolbar>{children}</Toolbar>}
      </>
    );
  }
  const vector = typeof source === "string";
  const facts = (
    <span class="reader-fact">{size && !vector && `${size.width} × ${size.height}`}</span>
  );
  return (
    <Zoom label="Picture" tools={children ?? facts}>
      <img
        class="reader-picture"
        src={url}
        alt={name}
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

export function SvgView({ text, path, children }: RenderedProps): JSX.Element {
  const busy = text.busy.value;
  const url = useMemo(() => (busy ? undefined : svgUrl(text.buffer.toString())), [busy]);
  if (!url) return <Waiting />;
  return (
    <ImageView source={url} name={baseName(path)}>
      {children}
    </ImageView>
  );
}

/** Opened in a tab of its own, a `data:` URL has no origin. A `blob:` URL would have the app's. */
export function svgUrl(svg: string): string {
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg.trimStart())}`;
}
