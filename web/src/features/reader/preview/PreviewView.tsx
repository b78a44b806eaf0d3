/** A running preview, with its toolbar: back, the address, reload, and the page's problems. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Preview } from "../../../model/preview/preview";
import type { Site } from "../../../model/preview/site";
import { isLoopback } from "../../../protocol/loopback";
import { toast } from "../../../ui/toast";
import { EmptyState, Toolbar, ToolButton } from "../../../ui/viewers/controls";
import { usePage } from "../page-parts";
import { ProblemsButton } from "./Problems";
import { Displaced, PreviewFrame } from "./frame";
import { NoPreviewOrigin } from "./origin";
import "./preview.css";

/** After this long without a response, the user is told what the wait is for. */
const SLOW_MS = 4000;

interface Props {
  /** Read once, as `path` is. Give another `key` for another site. */
  site: Site;
  path: string;
  /** Draws what stands between Back and Reload. `load` goes to another path of the site. */
  middle: (path: string, load: (path?: string) => void) => ComponentChildren;
  /** Buttons to put at the start of the toolbar. */
  tools?: ComponentChildren;
  /** The page has another address or title. */
  onLocation?: (path: string, title: string) => void;
  /** The app's host is not set up for previews. */
  onNoOrigin?: () => void;
}

/** Starts the preview, and ends it when it is no longer drawn. */
export function PreviewView(props: Props): JSX.Element {
  const { site, middle, tools } = props;
  const { reader, covered } = usePage();
  const container = useRef<HTMLDivElement>(null);
  const [frame, setFrame] = useState<PreviewFrame>();
  const [start, setStart] = useState({ path: props.path });
  const preview = frame?.preview.value;
  const failure = frame?.failure.value;
  const [path, title] = [preview?.path.value ?? start.path, preview?.title.value ?? ""];
  const restart = (): void => setStart({ path });

  useLayoutEffect(() => {
    if (!container.current) return;
    reader.pages.expectFrames();
    const offerLink = (url: URL): void =>
      toast(`The page leads to ${url.host}.`, {
        label: "Open",
        run: () =>
          isLoopback(url)
            ? reader.open({ kind: "preview", url: url.href })
            : void open(url, "_blank", "noopener,noreferrer"),
      });
    const created = new PreviewFrame(container.current, site, start.path, offerLink);
    setFrame(created);
    return () => created.close();
  }, [start]);
  useEffect(() => props.onLocation?.(path, title), [path, title]);
  useEffect(() => void (failure instanceof NoPreviewOrigin && props.onNoOrigin?.()), [failure]);
  // The page that lay over this one was a preview too.
  useEffect(() => void (!covered && failure instanceof Displaced && restart()), [covered]);

  const load = (to?: string): void => (failure ? setStart({ path: to ?? path }) : frame?.load(to));
  const forget = (): void => {
    frame?.forget();
    restart();
  };
  const waiting = !failure && (!frame?.started.value || !!preview?.requests.navigating.value);
  return (
    <>
      <div class="preview-stage">
        <div ref={container} class="preview-frame" hidden={!!failure || !frame?.started.value} />
        {waiting && <Waiting preview={frame?.started.value ? preview : undefined} />}
        {failure && (
          <div class="reader-error" role="alert">
            <EmptyState icon="alert" title={failure.title} text={failure.message}>
              <button class="button" onClick={restart}>
                {failure instanceof Displaced ? "Show this one" : "Try again"}
              </button>
            </EmptyState>
          </div>
        )}
      </div>
      <Toolbar>
        {tools}
        <ToolButton
          icon="left"
          label="Previous page"
          disabled={!!failure || !preview?.canGoBack.value}
          onClick={() => frame?.back()}
        />
        {middle(path, load)}
        <ToolButton icon="restart" label="Reload" onClick={() => load()} />
        <ProblemsButton preview={preview} onForget={forget} />
      </Toolbar>
    </>
  );
}

/** Lies over the page, which keeps its size. */
function Waiting({ preview }: { preview?: Preview }): JSX.Element {
  const [slow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), SLOW_MS);
    return () => clearTimeout(timer);
  }, []);
  const subject = !preview ? "the preview to start" : preview.site.port ? "the server" : "the file";
  return (
    <div class="preview-waiting delayed">
      <span class="spinner" role="progressbar" aria-label="Loading" />
      {slow && <p role="status">Waiting for {subject}…</p>}
    </div>
  );
}
