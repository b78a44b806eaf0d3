/**
 * The content view's entry for `import()`. The conversation imports ContentView.tsx statically, and
 * the bundler warns about a module that is imported in both ways.
 */

export { ContentView } from "./ContentView";
