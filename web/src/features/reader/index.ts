/**
 * The reader: opens the files that a session names, and browses the machine's others. Only path
 * finding loads with this module. The pages and their viewers are fetched when they are needed.
 *
 * DirectoryPicker.tsx is imported on its own, so that the session list loads nothing else of this.
 */

export { PortRows } from "./preview/PortRows";
export { Reader } from "./reader";
export { ReaderPane } from "./ReaderPane";
