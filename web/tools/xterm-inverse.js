/**
 * A Vite plugin that corrects how xterm.js draws inverse text.
 *
 * Inverse text has the terminal's background as its colour. The DOM renderer checks the contrast
 * of the foreground instead, and so turns inverse text grey. No option or style can undo that.
 */

/** The check of the default colour, and then the variable that says if the cell is inverse. */
const CHECK =
  /(_applyMinimumContrast\([\w$]+,[\w$]+,)([\w$]+)\.foreground(,[\w$,]+\)\|\|([\w$]+)&&)/;

export function xtermInverse() {
  return {
    name: "xterm-inverse",
    transform: {
      filter: { id: /@xterm\/xterm\/lib\/xterm\.mjs/ },
      handler(code) {
        if (!CHECK.test(code)) {
          this.error("xterm.js has changed. Adapt this plugin, or remove it if the bug is fixed.");
        }
        return code.replace(CHECK, "$1($4?$2.background:$2.foreground)$3");
      },
    },
  };
}
