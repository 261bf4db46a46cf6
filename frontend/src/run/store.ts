import { create } from "zustand";
import { onEvent } from "../bridge/events";
import { type Batch, type Live, type RunEvent, Runs } from "../bridge/runs";
import { reduce } from "./reduce";
import { type Conversation, emptyConversation } from "./state";

/** The conversation on screen. */
export const useConversation = create<Conversation>(() => emptyConversation());

/** What is streaming into it. It has a store of its own, so that a token redraws one row. */
export const useLive = create<{ live?: Live }>(() => ({}));

/** The conversation of the run that this window drives, which need not be the one on screen. */
export const useActive = create<{ conversation: string }>(() => ({ conversation: "" }));

export const isRunning = (state: Conversation) => state.runs.at(-1)?.status === "running";

let newest = { n: -1, live: undefined as Live | undefined };

function take(batch: Batch): void {
  const events = batch.events as RunEvent[];
  if (events.length > 0) useConversation.setState((state) => reduce(state, events), true);
  if (batch.n >= newest.n) newest = { n: batch.n, live: batch.live };
  const { id, cursor } = useConversation.getState();
  useLive.setState({
    live: newest.live?.conversation === id && newest.live.after === cursor ? newest.live : undefined,
  });
}

/** Fetches what the conversation on screen has missed. */
export async function catchUp(): Promise<void> {
  const { id, cursor } = useConversation.getState();
  if (id) take(await Runs.Events(id, cursor));
}

/** Puts a conversation on screen; an empty id is a new one. */
export async function showConversation(id: string): Promise<void> {
  if (id !== useConversation.getState().id) {
    useConversation.setState(emptyConversation(id), true);
    useLive.setState({ live: undefined });
  }
  await catchUp();
}

/** Follows the window's runs. `heard` gets each event as it happens, whichever conversation it is in. */
export function followRuns(heard: (event: RunEvent) => void, failed: (error: unknown) => void): void {
  let lastLifeEvent = 0;
  onEvent<Batch>("run:batch", (batch) => {
    take(batch);
    const { id, cursor } = useConversation.getState();
    if (batch.events.some((event) => event.conversation === id && event.seq > cursor)) catchUp().catch(failed);
    for (const event of batch.events as RunEvent[]) {
      if (event.type.startsWith("run_") && batch.n >= lastLifeEvent) {
        lastLifeEvent = batch.n;
        useActive.setState({ conversation: event.type === "run_finished" ? "" : event.conversation });
      }
      heard(event);
    }
  });
  // A run that the command line drives sends no batches, and a last batch that is lost leaves no gap to notice.
  setInterval(() => isRunning(useConversation.getState()) && catchUp().catch(() => {}), 1500);
}
