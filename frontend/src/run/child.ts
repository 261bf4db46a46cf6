import { useEffect, useState } from "react";
import { Runs } from "../bridge/runs";
import { toastError } from "../ui";
import { reduce } from "./reduce";
import { type Conversation, emptyConversation } from "./state";
import { useDriven } from "./store";

const askEvery = 1500;

/** The conversation of a sub-agent or a reviewer, kept current while its card is open. */
export function useChild(id: string, going: boolean): Conversation {
  const [child, setChild] = useState(emptyConversation);
  const [tick, setTick] = useState(0);
  const seq = useDriven(({ runs }) => runs.find(({ run }) => run === id)?.seq);
  // One that the command line drives sends no batches.
  useEffect(() => {
    const timer = going ? setInterval(() => setTick((n) => n + 1), askEvery) : undefined;
    return () => clearInterval(timer);
  }, [going]);
  // Each of the dependencies says that there may be more lines.
  useEffect(() => {
    Runs.CatchUpChild(id, child.cursor).then(
      (batch) => setChild((before) => reduce({ ...before, id: batch.runs[0]?.conversation ?? before.id }, batch)),
      toastError,
    );
  }, [id, seq, tick, going]);
  return child;
}
