/** Makes an SVG safe to show. As the source of an image it can run and fetch nothing. */

/** Opened in a tab of its own, a `data:` URL has no origin. A `blob:` URL would have the app's. */
export function svgUrl(svg: string): string {
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg.trimStart())}`;
}
