// xterm.js as a viewer, and its state in a form that can be compared.

import headless from "@xterm/headless";
import { useHolderWidths } from "../../src/ui/terminal/widths";

const ATTRIBUTES = [
  "Bold",
  "Dim",
  "Italic",
  "Blink",
  "Inverse",
  "Invisible",
  "Strikethrough",
  "Overline",
];

export class Viewer {
  /** What the terminal has sent to the program. */
  replies = "";
  title = "";
  #links = new Map();

  constructor(size) {
    const options = { scrollback: 10_000, allowProposedApi: true, logLevel: "off" };
    this.term = new headless.Terminal({ ...size, ...options });
    useHolderWidths(this.term);
    this.term.onData((data) => (this.replies += data));
    this.term.onTitleChange((title) => (this.title = title));
    // Links, margins and the pen have no public interface.
    this.core = this.term._core;
    // xterm.js forgets a link's target when the line that opened it is erased, even if it is in use.
    const links = this.core._oscLinkService;
    const register = links.registerLink.bind(links);
    links.registerLink = (link) => {
      const id = register(link);
      this.#links.set(id, link);
      return id;
    };
  }

  write(bytes) {
    this.core._inputHandler.parse(bytes);
    return this;
  }

  /** With `history`, only that many lines above the screen count. */
  state(history = Infinity) {
    const { normal, active } = this.term.buffer;
    const { scrollTop, scrollBottom, tabs } = this.core.buffer;
    const { decPrivateModes, isCursorHidden } = this.core.coreService;
    return {
      screen: active.type,
      primary: this.#lines(normal, Math.max(0, normal.baseY - history)),
      alternate: active === normal ? [] : this.#lines(active, 0),
      cursor: [active.cursorX, active.cursorY, isCursorHidden],
      pen: this.#style(this.core._inputHandler.getAttrData()),
      margins: [scrollTop, scrollBottom],
      tabs: Object.keys(tabs).filter((x) => tabs[x] && x > 0 && x < this.term.cols),
      modes: { ...this.term.modes, ...decPrivateModes, newLine: this.term.options.convertEol },
      mouseEncoding: this.core.mouseStateService.activeEncoding,
      title: this.title,
    };
  }

  #lines(buffer, first) {
    const cell = buffer.getNullCell();
    return Array.from({ length: buffer.length - first }, (_, index) => {
      const line = buffer.getLine(first + index);
      // Whether the oldest line of history continues a dropped one never shows.
      let text = line.isWrapped && (index > 0 || first === buffer.baseY) ? "↪" : "";
      let [style, fg, bg] = ["", 0, 0];
      for (let x = 0; x < this.term.cols; x++) {
        line.getCell(x, cell);
        if (cell.getWidth() === 0) continue;
        const chars = cell.getChars();
        if (cell.fg || cell.bg || fg || bg) {
          // A cell with no character shows only its background.
          const next = chars ? this.#style(cell) : color("bg", cell.bg);
          if (next !== style) text += `‹${next}›`;
          [style, fg, bg] = [next, cell.fg, cell.bg];
        }
        text += chars || "·";
      }
      return text;
    });
  }

  #style(cell) {
    const names = ATTRIBUTES.filter((name) => cell[`is${name}`]());
    const { urlId, underlineStyle, underlineColor } = cell.hasExtendedAttrs() ? cell.extended : {};
    const link = urlId ? JSON.stringify(this.#links.get(urlId)) : "";
    const underline = underlineStyle ? `_${underlineStyle}${color("", underlineColor)}` : "";
    return color("fg", cell.fg) + color("bg", cell.bg) + names.join("") + underline + link;
  }
}

function color(name, packed) {
  const modeAndValue = packed & 0x3ffffff;
  return modeAndValue >> 24 ? `${name}#${modeAndValue.toString(16)}` : "";
}
