/** A Vite plugin that leaves out KaTeX's fonts for old browsers. They would add 800 kB to each binary. */

export function woff2Only() {
  return {
    name: "woff2-only",
    enforce: "pre",
    transform: {
      filter: { id: /katex\.min\.css$/ },
      handler: (css) => css.replace(/,url\([^)]+\.(?:woff|ttf)\) format\("\w+"\)/g, ""),
    },
  };
}
