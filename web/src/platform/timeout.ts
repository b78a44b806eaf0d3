/** A bound on a wait that the browser or a peer might never end. */

/** Rejects with `late()` if `promise` has not settled in time. The work itself goes on. */
export function within<T>(ms: number, promise: Promise<T>, late: () => Error): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(late()), ms);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
