/** A document's diagram or picture on the whole screen, where it can be zoomed. */

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useCloseOnBack } from "../close-on-back";
import { TextButton } from "../controls";
import { useTask } from "../hooks";
import { Zoom } from "../image/Zoom";

/** A picture that was tapped, and where: `at` is in fractions of its width and height. */
export interface Tapped {
  picture: HTMLImageElement;
  at: { x: number; y: number };
}

/** Opens at the picture's own size, at which its text can be read, around the tapped point. */
export function Enlarged({ picture, at, onClose }: Tapped & { onClose: () => void }): JSX.Element {
  useCloseOnBack(onClose);
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  // For an SVG that is on the page, Safari gives the size at which it is drawn as the natural one.
  const { value: width } = useTask(async () => {
    const copy = Object.assign(new Image(), { src: picture.src });
    await copy.decode().catch(() => {});
    return copy.naturalWidth || picture.width;
  }, []);
  const ratio = picture.width / picture.height;
  return (
    <dialog ref={dialog} class="enlarged" aria-label={picture.alt || "Picture"} onCancel={onClose}>
      {width !== undefined && (
        <Zoom
          label="Picture"
          start={{ width, ...at }}
          tools={<TextButton onClick={onClose}>Done</TextButton>}
        >
          <img
            class={`picture ${picture.className}`}
            src={picture.src}
            alt={picture.alt}
            draggable={false}
            style={{ "--ratio": ratio, "--natural": `${Math.max(width, 96) * 2}px` }}
          />
        </Zoom>
      )}
    </dialog>
  );
}
