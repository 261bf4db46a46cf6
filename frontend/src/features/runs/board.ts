import type { ComponentType } from "react";
import { create } from "zustand";
import { onEvent } from "../../bridge/events";
import { type Batch, Board, type Card, type Options, type Summary } from "../../bridge/runs";
import { groupsOf } from "./groups";

/** What the view takes from the chat, so that terms and approvals are the same in both. */
export interface ChatParts {
  Controls: ComponentType<{ fixed: boolean }>;
  ReviewerControl: ComponentType<{ fixed: boolean }>;
  RequestOf: ComponentType<{ run: Summary }>;
  currentOptions: () => Options;
}

/** `at` is when the cards were read. `shown` is set while the view is on screen. */
export const useBoard = create<{ cards?: Card[]; error?: unknown; at: number; shown: boolean }>(() => ({
  at: Date.now(),
  shown: false,
}));

export const countOf = (cards: Card[] | undefined, group: string) =>
  groupsOf(cards ?? []).find(({ name }) => name === group)?.entries.length ?? 0;

const gap = 300;
const pollShown = 3000;
const pollHidden = 20_000;
let reading = false;
let again = false;

/** Reads the board, and once more after a gap if anything asked for that meanwhile. */
export async function refresh(): Promise<void> {
  again = reading;
  if (reading) return;
  reading = true;
  const state = await Board.Cards().then(
    (cards) => ({ cards, error: undefined }),
    (error: unknown) => ({ error }),
  );
  useBoard.setState({ ...state, at: Date.now() });
  setTimeout(() => {
    reading = false;
    if (again) refresh();
  }, gap);
}

const standsAs = ({ standing, status, request, fate }: Summary) => [status, standing, request?.seq, fate?.fate].join();

/** While the view is hidden, only what could change the status bar is worth a look. */
function isNews(run: Summary): boolean {
  const { cards, shown } = useBoard.getState();
  const known = cards?.find((card) => card.run.run === run.run)?.run;
  return shown || (known ? standsAs(known) !== standsAs(run) : !run.parent);
}

export function followBoard(): void {
  onEvent<Batch>("run:batch", ({ runs }) => runs.some(isNews) && refresh());
  for (const topic of ["runs", "loops", "conversations"]) onEvent(`${topic}:changed`, refresh);
  // Other programs send no events.
  setInterval(() => {
    const { at, shown } = useBoard.getState();
    if (shown || Date.now() - at > pollHidden) refresh();
  }, pollShown);
  refresh();
}
