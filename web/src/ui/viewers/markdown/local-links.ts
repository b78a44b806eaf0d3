/** What the Markdown viewer needs from whoever knows where a document's files are. */

/** A picture that a document refers to. SVG comes as text, so that it never gets a `blob:` URL. */
export type LocalImage = { blob: Blob } | { svg: string } | "too large";

/**
 * A `target` is a link or an image source that is no web address, as the author wrote it, such as
 * `../src/a.rs#L4`. Each `abort` fires when the document is no longer shown.
 */
export interface LocalLinks {
  /** Called on a tap. A rejection is shown to the user. */
  open(target: string, abort: AbortSignal): Promise<void>;
  /** Called for one image at a time, as it nears the view. A rejection leaves a note instead. */
  loadImage(target: string, abort: AbortSignal): Promise<LocalImage>;
  /** Which of these texts in backticks name files. Those become links. */
  findFiles(texts: string[], abort: AbortSignal): Promise<string[]>;
}
