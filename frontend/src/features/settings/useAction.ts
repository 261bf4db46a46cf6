import { useRef, useState } from "react";
import { errorText } from "../../ui";

/** Runs a form's actions, and keeps which one is busy and why the last one failed. */
export function useAction() {
  const [busy, setBusy] = useState<string>();
  const [error, setError] = useState("");
  const dropped = useRef(new Map<string, number>());
  /** An action must not use its result once `wanted` is false. */
  const run = async (name: string, action: (wanted: () => boolean) => Promise<unknown>) => {
    const began = dropped.current.get(name);
    const wanted = () => dropped.current.get(name) === began;
    setBusy(name);
    setError("");
    try {
      await action(wanted);
    } catch (cause) {
      if (wanted()) setError(errorText(cause));
    } finally {
      if (wanted()) release(name);
    }
  };
  const release = (name: string) => setBusy((current) => (current === name ? undefined : current));
  /** Stops waiting for an action whose input has changed. */
  const drop = (name: string) => {
    dropped.current.set(name, (dropped.current.get(name) ?? 0) + 1);
    release(name);
  };
  return { busy, error, run, drop };
}
