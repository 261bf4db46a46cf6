import { useCallback, useEffect, useRef, useState } from "react";

/**
 * Calls `load` on mount, whenever it changes and at `reload`, so it must be stable: a bound method or a useCallback.
 * The last value stays while the next loads, and an answer that a later one overtook is dropped.
 */
export function useLoad<T>(load: () => Promise<T>): { value?: T; error?: unknown; reload: () => Promise<void> } {
  const [state, setState] = useState<{ value?: T; error?: unknown }>({});
  const latest = useRef(0);
  const reload = useCallback(async () => {
    const turn = ++latest.current;
    const next = await load().then(
      (value) => ({ value }),
      (error: unknown) => ({ error }),
    );
    if (turn === latest.current) setState(next);
  }, [load]);
  useEffect(() => {
    reload();
  }, [reload]);
  return { ...state, reload };
}
