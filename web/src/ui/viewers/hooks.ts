/** Hooks that the viewers and the reader's pages share. */

import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** The state of `useTask`. */
export interface Task<T> {
  /** The last result. It stays while the task runs again. */
  value?: T;
  error?: unknown;
  rerun: () => void;
}

/** Runs `task` whenever `inputs` change, and aborts the run before. */
export function useTask<T>(task: (abort: AbortSignal) => Promise<T>, inputs: unknown[]): Task<T> {
  const [outcome, setOutcome] = useState<Omit<Task<T>, "rerun">>({});
  const [runs, setRuns] = useState(0);
  useLayoutEffect(() => {
    const run = new AbortController();
    task(run.signal).then(
      (value) => run.signal.aborted || setOutcome({ value }),
      (error: unknown) => run.signal.aborted || setOutcome({ error }),
    );
    return () => run.abort();
  }, [...inputs, runs]);
  return { ...outcome, rerun: () => setRuns(runs + 1) };
}

/**
 * An effect whose clean-up is an abort signal. Unlike `useEffect`, it starts in the next task,
 * without waiting for a frame.
 */
export function useAbortableEffect(
  effect: (abort: AbortSignal) => unknown,
  inputs: unknown[],
): void {
  useLayoutEffect(() => {
    const run = new AbortController();
    setTimeout(() => run.signal.aborted || effect(run.signal));
    return () => run.abort();
  }, inputs);
}

const SPARE_ROWS = 12;

/** Which of `count` rows of one height are in or near view. */
export function useRowsInView(
  scroller: RefObject<HTMLElement>,
  rowHeight: number,
  count: number,
): { from: number; to: number } {
  const [first, setFirst] = useState(0);
  const [shown, setShown] = useState(30);
  useAbortableEffect((signal) => {
    const element = scroller.current;
    if (!element) return;
    const measure = (): void => {
      setFirst(Math.floor(element.scrollTop / rowHeight));
      setShown(Math.ceil(element.clientHeight / rowHeight));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { signal });
    signal.addEventListener("abort", () => observer.disconnect());
  }, []);
  const to = Math.min(count, first + shown + SPARE_ROWS);
  return { from: Math.max(0, Math.min(first, to - shown) - SPARE_ROWS), to };
}
