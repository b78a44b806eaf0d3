/**
 * Runs a preview in a frame on the preview origin.
 *
 * All previews share that origin, and so its storage. Therefore only one runs in a browser at a
 * time, and the origin is cleared whenever another site takes it over. The app keeps the record of
 * whose it is, since a page could change one on the origin itself.
 */

import { signal } from "@preact/signals";
import { Preview } from "../../../model/preview/preview";
import { type Site, SiteError } from "../../../model/preview/site";
import { load, save } from "../../../platform/storage/local";
import { messageOf } from "../../../protocol/errors";
import {
  BOOTSTRAP_PATH,
  PREVIEW_VERSION,
  type Start,
  type WindowMessage,
} from "../../../protocol/preview";
import { explainSilence, previewOrigin } from "./origin";

const LOCK = "transom-preview";
const OWNER_KEY = "previewOwner";
/** No new windows, which would outlive the preview, and no navigation of the app. */
const SANDBOX = "allow-scripts allow-same-origin allow-forms allow-modals allow-downloads";
const START_TIMEOUT_MS = 30_000;
/** A browser's own error page loads too. The bootstrap has spoken by then, or just after. */
const SILENCE_AFTER_LOAD_MS = 3000;

/** Another preview has taken the origin over. */
export class Displaced extends SiteError {
  constructor() {
    super("Another preview is open", "A browser runs one preview at a time.");
  }
}

/** Starts when it is made, and ends with `close` or with a `failure`. */
export class PreviewFrame {
  /** Set once the preview origin is known. */
  readonly preview = signal<Preview | undefined>(undefined);
  /** Whether the bootstrap has done its work. */
  readonly started = signal(false);
  readonly failure = signal<SiteError | undefined>(undefined);
  readonly #life = new AbortController();
  readonly #element = document.createElement("iframe");
  #origin = "";
  #bootstrapSpoke = false;

  constructor(
    private readonly container: HTMLElement,
    private readonly site: Site,
    path: string,
    onLink: (url: URL) => void,
  ) {
    this.#run(path, onLink).catch((error: unknown) =>
      this.#fail(
        error instanceof SiteError ? error : new SiteError("No preview", messageOf(error)),
      ),
    );
  }

  /** Loads the page again, or else goes to `path`. */
  load(path?: string): void {
    const preview = this.preview.peek();
    if (!preview || !this.started.peek()) return;
    if (preview.command(path ? { type: "go", path } : { type: "reload" })) return;
    // Only the bootstrap can bring back a worker that has stopped, or that the page has removed.
    const bootstrap = `${this.#origin}${BOOTSTRAP_PATH}#${path ?? preview.path.peek()}`;
    this.#element.contentWindow?.location.replace(bootstrap);
  }

  /** Goes back within the frame. */
  back(): void {
    if (!this.preview.peek()?.command({ type: "back" })) history.back();
  }

  /** Removes the frame, and ends its connections. */
  close(): void {
    this.#element.remove();
    this.preview.peek()?.close();
    this.#life.abort();
  }

  /** Closes the preview, and has the next one begin without cookies or storage. */
  forget(): void {
    this.close();
    this.site.forget();
    save(OWNER_KEY, undefined);
  }

  async #run(path: string, onLink: (url: URL) => void): Promise<void> {
    const { signal } = this.#life;
    const origin = (this.#origin = await previewOrigin());
    if (signal.aborted) return;
    await this.#takeLock();
    if (signal.aborted) return;
    const preview: Preview = new Preview(this.site, path, {
      origins: { preview: origin, app: location.origin },
      shim: import.meta.env.PREVIEW_SHIM as string,
      // Without a tap, the page could put the app's own button under a finger at any time.
      onLink: (url) =>
        navigator.userActivation.isActive
          ? onLink(url)
          : preview.report(`The page tried to leave the preview for ${url.href}`),
    });
    this.preview.value = preview;
    addEventListener("message", (event) => this.#receive(preview, event), { signal });
    const onRefusal = ({ effectiveDirective }: SecurityPolicyViolationEvent): void => {
      if (effectiveDirective === "frame-src")
        preview.report("The page tried to leave the preview.");
    };
    addEventListener("securitypolicyviolation", onRefusal, { signal });

    const giveUp = (): void => {
      if (this.started.peek()) return;
      if (this.#bootstrapSpoke)
        this.#fail(new SiteError("No preview", "It did not start in time."));
      else void explainSilence(origin).then((why) => this.started.peek() || this.#fail(why));
    };
    setTimeout(giveUp, START_TIMEOUT_MS);
    const frame = this.#element;
    frame.onload = () => setTimeout(() => this.#bootstrapSpoke || giveUp(), SILENCE_AFTER_LOAD_MS);
    frame.setAttribute("sandbox", SANDBOX);
    // Under a name that it knows, a browser may restore the frame's last page and skip the bootstrap.
    Object.assign(frame, { title: "Preview", name: crypto.randomUUID() });
    frame.src = origin + BOOTSTRAP_PATH;
    this.container.append(frame);
  }

  #takeLock(): Promise<void> {
    const { signal } = this.#life;
    const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
    return new Promise((taken) => {
      const hold = (): Promise<unknown> => {
        taken();
        return ended;
      };
      navigator.locks.request(LOCK, { steal: true }, hold).catch(() => this.#fail(new Displaced()));
    });
  }

  #receive(preview: Preview, { origin, source, data, ports: [port] }: MessageEvent): void {
    const message = data as WindowMessage | undefined;
    const page = this.#element.contentWindow;
    if (origin !== this.#origin || !page || !isWithin(source as Window | null, page)) return;
    if (message?.type === "document" && port && this.started.peek()) {
      return preview.addDocument(port, source === page, message.request, message.cookieChanges);
    }
    if (source !== page) return;
    if (message?.type === "bootstrap") return this.#answerBootstrap(preview, page, message);
    // From here on the previewed page could be the sender, and must not speak as the app.
    if (this.started.peek()) return;
    if (message?.type === "failed") this.#fail(new SiteError("No preview", message.reason));
    if (message?.type === "started") {
      save(OWNER_KEY, this.site.id);
      this.started.value = true;
    }
  }

  #answerBootstrap(
    preview: Preview,
    page: Window,
    { version, path: asked }: WindowMessage & { type: "bootstrap" },
  ): void {
    this.#bootstrapSpoke = true;
    if (version !== PREVIEW_VERSION) {
      const cause = `${this.#origin} has the files of another release of Transom.`;
      return this.#fail(new SiteError("No preview", `${cause} Publish both anew, and reload.`));
    }
    const isOwner = load(OWNER_KEY, "") === this.site.id;
    const clear = this.started.peek() ? "nothing" : isOwner ? "tab" : "all";
    // If the new owner can't be recorded, the old one must not find what the new one stores.
    if (clear === "all") save(OWNER_KEY, undefined);
    const path = preview.checkedPath(asked) ?? preview.path.peek();
    const start: Start = { type: "start", confined: this.site.confined, clear, path };
    page.postMessage(start, this.#origin, [preview.requests.connect()]);
  }

  #fail(error: SiteError): void {
    if (this.#life.signal.aborted) return;
    this.close();
    this.failure.value = error;
  }
}

function isWithin(inner: Window | null, outer: Window): boolean {
  while (inner && inner !== outer && inner !== inner.parent) inner = inner.parent;
  return inner === outer;
}
