/**
 * The code viewer's entry for `import()`. The reader imports CodeViewer.tsx statically, and the
 * bundler warns about a module that is imported in both ways.
 */

export { CodeViewer } from "./CodeViewer";
