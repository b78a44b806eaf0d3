/** The app's icons: strokes on a 24 by 24 grid. They are decoration, so their buttons need labels. */

import type { JSX } from "preact";

const PATHS = {
  back: "M15 5l-7 7 7 7",
  forward: "M9 5l7 7-7 7",
  first: "M18 5l-7 7 7 7M6 5v14",
  chevronUp: "M5 15l7-7 7 7",
  chevronDown: "M5 9l7 7 7-7",
  up: "M12 19V5M6 11l6-6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
  left: "M19 12H5M11 6l-6 6 6 6",
  right: "M5 12h14M13 6l6 6-6 6",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  check: "M5 13l4.5 4.5L19 7",
  more: "M5 11.3a.7.7 0 100 1.4.7.7 0 000-1.4M12 11.3a.7.7 0 100 1.4.7.7 0 000-1.4M19 11.3a.7.7 0 100 1.4.7.7 0 000-1.4",
  search: "M10.5 4a6.5 6.5 0 100 13 6.5 6.5 0 000-13M15.5 15.5L20 20",
  folder: "M3 7a2 2 0 012-2h4l2 2.5h8a2 2 0 012 2V17a2 2 0 01-2 2H5a2 2 0 01-2-2z",
  file: "M13 3H7a2 2 0 00-2 2v14a2 2 0 002 2h10a2 2 0 002-2V9zM13 3v6h6",
  terminal: "M5 7l5 5-5 5M13 17h6",
  chat: "M6 4.5h12a2 2 0 012 2v8a2 2 0 01-2 2h-7L6.5 20v-3.5H6a2 2 0 01-2-2v-8a2 2 0 012-2M8.5 9h7M8.5 12.3h4",
  computer: "M5 5h14a1 1 0 011 1v10H4V6a1 1 0 011-1M2 19.5h20",
  globe: "M12 3a9 9 0 100 18 9 9 0 000-18M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18",
  relay: "M4 8h15M15.5 4.5L19 8l-3.5 3.5M20 16H5M8.5 12.5L5 16l3.5 3.5",
  phone: "M8 3h8a2 2 0 012 2v14a2 2 0 01-2 2H8a2 2 0 01-2-2V5a2 2 0 012-2M11 17.5h2",
  scan: "M4 8V6a2 2 0 012-2h2M16 4h2a2 2 0 012 2v2M20 16v2a2 2 0 01-2 2h-2M8 20H6a2 2 0 01-2-2v-2M7 12h10",
  settings:
    "M4 7h9M19 7h1M4 17h1M11 17h9M16 4.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5M8 14.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5",
  pin: "M8 3.5h8M9.5 3.5V10L6 15h12l-3.5-5V3.5M12 15v6",
  edit: "M4 20l1-4.5L16 4.5a2 2 0 013 0l.5.5a2 2 0 010 3L8.5 19zM14 7l3 3",
  undo: "M9 5L4 10l5 5M4 10h10.5a4.5 4.5 0 010 9H11",
  redo: "M15 5l5 5-5 5M20 10H9.5a4.5 4.5 0 000 9H13",
  indent: "M4 5h16M12 12h8M4 19h16M4 9l3.5 3L4 15",
  outdent: "M4 5h16M12 12h8M4 19h16M7.5 9L4 12l3.5 3",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  restart: "M4.5 12a7.5 7.5 0 102.5-5.6L4 9M4 4v5h5",
  copy: "M10 8h8a2 2 0 012 2v8a2 2 0 01-2 2h-8a2 2 0 01-2-2v-8a2 2 0 012-2M15 4H7a3 3 0 00-3 3v8",
  paste: "M9 3h6v4H9zM9 5H7a2 2 0 00-2 2v12a2 2 0 002 2h10a2 2 0 002-2V7a2 2 0 00-2-2h-2",
  keyboard:
    "M4 6h16a2 2 0 012 2v8a2 2 0 01-2 2H4a2 2 0 01-2-2V8a2 2 0 012-2M6 10h.1M10 10h.1M14 10h.1M18 10h.1M8 14h8",
  history: "M12 3.5a8.5 8.5 0 100 17 8.5 8.5 0 000-17M12 7.5V12l3 2",
  enter: "M19 6v5a3 3 0 01-3 3H5M9 10l-4 4 4 4",
  stop: "M8 6h8a2 2 0 012 2v8a2 2 0 01-2 2H8a2 2 0 01-2-2V8a2 2 0 012-2",
  text: "M3 19L8.5 5 14 19M5 14h7M15.5 19l3-8 3 8M16.5 16.5h4",
  alert: "M12 4l9 16H3zM12 10.5v4M12 17.2v.1",
  lock: "M7 11h10a2 2 0 012 2v5a2 2 0 01-2 2H7a2 2 0 01-2-2v-5a2 2 0 012-2M8 11V8a4 4 0 018 0v3",
  share: "M12 15V4M8 7.5l4-4 4 4M8 11H6v9h12v-9h-2",
  wrap: "M4 6h16M4 12h13a3 3 0 010 6h-4M15 15.5L12.5 18l2.5 2.5M4 18h4",
  outline: "M4 6h16M9 12h11M9 18h11M4.5 12h.1M4.5 18h.1",
  fold: "M7 4l5 5 5-5M7 20l5-5 5 5",
  unfold: "M7 9l5-5 5 5M7 15l5 5 5-5",
  hash: "M10 4L8 20M16 4l-2 16M5 9h15M4 15h15",
  smaller: "M3 18l4-10 4 10M4.5 14.5h5M15 12h6",
  larger: "M2 19L7.5 5 13 19M4 14h7M16 12h6M19 9v6",
  follow: "M3 12h4l3-7 4 14 3-7h4",
  branch:
    "M7 4a2 2 0 100 4 2 2 0 000-4M7 16a2 2 0 100 4 2 2 0 000-4M17 6a2 2 0 100 4 2 2 0 000-4M7 8v8M17 10c0 4-10 2-10 6",
  bell: "M6 10a6 6 0 0112 0v4l2 3.5H4L6 14zM10 20.5h4",
  bellOff: "M9 4.8a6 6 0 019 5.2v3M17 17.5H4L6 14v-4c0-.9.2-1.8.6-2.6M10 20.5h4M3.5 4l17 17",
  attach:
    "M19.5 11.5l-7.3 7.3a4.8 4.8 0 01-6.8-6.8l7.4-7.4a3.2 3.2 0 014.5 4.5l-7.3 7.4a1.6 1.6 0 01-2.3-2.3l6.7-6.7",
  camera:
    "M3 9a2 2 0 012-2h2.5L9 4.5h6L16.5 7H19a2 2 0 012 2v8.5a2 2 0 01-2 2H5a2 2 0 01-2-2zM12 9.5a3.3 3.3 0 100 6.6 3.3 3.3 0 000-6.6",
  download: "M12 4v11M7 10.5l5 5 5-5M5 20h14",
};

/** The icons that there are. */
export type IconName = keyof typeof PATHS;

/** Draws an icon in the text's colour, `size` pixels wide. */
export function Icon({ name, size = 22 }: { name: IconName; size?: number }): JSX.Element {
  return (
    <svg
      class="icon"
      width={size}
      height={size}
      viewBox="0 0 24 24"
      fill="none"
      stroke="currentColor"
      stroke-width="1.8"
      stroke-linecap="round"
      stroke-linejoin="round"
      aria-hidden="true"
    >
      <path d={PATHS[name]} />
    </svg>
  );
}
