import { useState } from "react";
import { errorText } from "../../ui";

/** Runs a form's actions, and keeps which one is busy and why the last one failed. */
export function useAction() {
  const [busy, setBusy] = useState<string>();
  const [error, setError] = useState("");
  const run = async (name: string, action: () => Promise<unknown>) => {
    setBusy(name);
    setError("");
    try {
      await action();
    } catch (cause) {
      setError(errorText(cause));
    } finally {
      setBusy((current) => (current === name ? undefined : current));
    }
  };
  return { busy, error, run };
}
