/** Colours a block of code, and fetches what that takes. */

/** Code reads well enough without colours, so it is no error if they can't be fetched. */
export async function colourCode(code: HTMLElement): Promise<void> {
  const module = await import("./highlight").catch(() => undefined);
  await module?.highlightBlock(code);
}
