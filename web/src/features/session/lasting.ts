/** Keeps a state that passes quickly from flashing on the page. */

import { useEffect, useState } from "preact/hooks";

/** Longer than a round trip, so that nothing flashes while the session is resized to fit here. */
const GRACE_MS = 900;

/** Whether `condition` has held for `ms` without a break. */
export function useLasting(condition: boolean, ms = GRACE_MS): boolean {
  const [lasted, setLasted] = useState(false);
  useEffect(() => {
    setLasted(false);
    const timer = setTimeout(() => setLasted(condition), ms);
    return () => clearTimeout(timer);
  }, [condition]);
  return condition && lasted;
}
