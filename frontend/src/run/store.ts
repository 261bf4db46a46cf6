import { create } from "zustand";
import { onEvent } from "../bridge/events";
import { type Batch, type Delta, Runs, type Summary } from "../bridge/runs";
import { extend, reduce, withNewer } from "./reduce";
import { type Conversation, emptyConversation } from "./state";

/** The conversation on screen. */
export const useConversation = create<Conversation>(() => emptyConversation());

/** What is streaming into it. It has a store of its own, so that a token redraws one row. */
export const useLive = create<{ live?: Delta }>(() => ({}));

/** The runs that this window has driven, in any conversation. */
export const useDriven = create<{ runs: Summary[] }>(() => ({ runs: [] }));

export const isGoing = (run?: Summary) => run?.status === "running";

export const lastRun = (state: Conversation) => state.runs.at(-1);

export const isRunning = (state: Conversation) => isGoing(lastRun(state));

export function useSummary(id: string): Summary | undefined {
  const isIt = ({ run }: Summary) => run === id;
  const driven = useDriven(({ runs }) => runs.find(isIt));
  return useConversation(({ runs }) => runs.find(isIt)) ?? driven;
}

/** Whether a run's worktree is still there. */
export const isApart = (run?: Summary) => run?.fate?.fate === "apart" || run?.fate?.fate === "refused";

/** The folder that holds a run's files now; empty for the workspace's own. */
const checkoutOf = (run?: Summary) => (isApart(run) && run?.checkout) || "";

/** The run whose changes are a run's in the files as they are: its landing, once it has landed. */
export const changerOf = ({ run, fate }: Summary) => (fate?.fate === "landed" && fate.by) || run;

/** The path by which the editor opens a file that the conversation on screen names. */
export function pathInCheckout(path: string, run = lastRun(useConversation.getState())): string {
  const checkout = checkoutOf(run);
  return checkout && !/^([a-z]:)?[/\\~]/i.test(path) ? `${checkout}/${path}` : path;
}

/** Whether undo and resume must wait: a run has the same files, or the conversation on screen. */
export function useBusy(): boolean {
  const checkout = useConversation((state) => checkoutOf(lastRun(state)));
  const writing = useDriven(({ runs }) =>
    runs.some((run) => isGoing(run) && run.writes && checkoutOf(run) === checkout),
  );
  return useConversation(isRunning) || writing;
}

export const noteDriven = (news: Summary[]) => useDriven.setState(({ runs }) => ({ runs: withNewer(runs, news) }));

let streamed: Delta | undefined;

/** Takes what a batch holds of the conversation on screen, and reports whether something before it is missing. */
function take(batch: Batch): boolean {
  const { id } = useConversation.getState();
  const isOwn = ({ conversation }: { conversation: string }) => conversation === id;
  if (batch.runs.some(isOwn)) useConversation.setState((state) => reduce(state, batch), true);
  const { cursor, streamAfter } = useConversation.getState();
  let gap = batch.lines.some((line) => isOwn(line) && line.seq > cursor);
  for (const delta of batch.deltas.filter(isOwn)) {
    const extended = extend(streamed, delta);
    gap ||= !extended;
    streamed = extended ?? streamed;
  }
  useLive.setState({ live: streamed?.after === streamAfter ? streamed : undefined });
  return gap;
}

/** Fetches what the conversation on screen has missed. */
export async function catchUp(): Promise<void> {
  const { id, cursor } = useConversation.getState();
  if (id) take(await Runs.CatchUp(id, cursor));
}

/** Puts a conversation on screen; an empty id is a new one. */
export async function showConversation(id: string): Promise<void> {
  if (id !== useConversation.getState().id) {
    streamed = undefined;
    useConversation.setState(emptyConversation(id), true);
    useLive.setState({ live: undefined });
  }
  await catchUp();
}

export function followRuns(failed: (error: unknown) => void): void {
  onEvent<Batch>("run:batch", (batch) => {
    noteDriven(batch.runs);
    if (take(batch)) catchUp().catch(failed);
  });
  // A run that the command line drives sends no batches, and a last batch that is lost leaves no gap to notice.
  setInterval(() => isRunning(useConversation.getState()) && catchUp().catch(() => {}), 1500);
  // Nor does an undo or a follow-up that is made there.
  setInterval(() => takeAnyNews().catch(() => {}), 4000);
}

async function takeAnyNews(): Promise<void> {
  const { id, cursor } = useConversation.getState();
  const batch = id ? await Runs.CatchUp(id, cursor) : undefined;
  if (batch?.lines.length) take(batch);
}
