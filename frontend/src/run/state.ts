import type { Phrase } from "../bridge/calls";
import type { Line, Note, Step, Summary } from "../bridge/runs";

interface Base {
  /** The number of the line that made the item. */
  key: number;
  run: string;
}

export type UserItem = Base & { kind: "user"; dropped?: boolean } & NonNullable<Line["said"]>;

export type ReplyItem = Base & { kind: "reply" } & NonNullable<Line["reply"]>;

/** One call, or one check. Its state is also "unfinished", if the run ended first. */
export interface StepItem extends Base, Step {
  kind: "step";
  step: number;
  /** The number of its latest line, by which a summary names a check's result. */
  seq: number;
}

export interface NoteItem extends Base {
  kind: "note";
  note: Note;
}

/** The place of a run's ending. The card there shows the run's summary, unless the run was resumed past it. */
export interface VerdictItem extends Base {
  kind: "verdict";
  label: Phrase;
  superseded: boolean;
}

export type Item = UserItem | ReplyItem | StepItem | NoteItem | VerdictItem;

/** Whether a step is at work. What the person says, notes, and the checks on the starting code go on beside one. */
export function endsInStep(items: Item[]): boolean {
  const last = items.findLast((item) =>
    item.kind === "step" ? item.pass !== "early" : item.kind !== "user" && item.kind !== "note",
  );
  return last?.kind === "step" && last.state === "running";
}

export interface Conversation {
  id: string;
  /** The number of the last line that was applied. */
  cursor: number;
  /** The number of the line that streamed text now follows. */
  streamAfter: number;
  /** The number of the last run's step. */
  step: number;
  items: Item[];
  /** As Go sums them up, in order. */
  runs: Summary[];
}

export function emptyConversation(id = ""): Conversation {
  return { id, cursor: 0, streamAfter: 0, step: 0, items: [], runs: [] };
}
