import type { Action, EventOf, Picture, Task } from "../bridge/runs";

export type Phase = "exploring" | "planning" | "working" | "verifying";

export interface RunState {
  id: string;
  goal: string;
  /** "running", or how it ended. */
  status: string;
  awaits?: string;
  phase: Phase;
  planMode: boolean;
  sandbox: boolean;
  steps: number;
  /** The calls of the latest reply. */
  calls: { id: string; arguments: string }[];
  tasks: Task[];
  /** The latest result of each check. */
  checks: EventOf<"check_finished">[];
  /** Counts the events that changed files, so that views of them know when to look again. */
  revision: number;
  /** How many undos and reverts can be redone. */
  undone: number;
}

interface Base {
  /** The number of the event that made the item. */
  key: number;
  run: string;
}

export interface UserItem extends Base {
  kind: "user";
  text: string;
  attachments: string[];
  images: Picture[];
  /** Set on a steering message until the model has it. */
  queued: boolean;
}

export interface ReplyItem extends Base {
  kind: "reply";
  text: string;
  reasoning: string;
}

/** One call, or one check. */
export interface StepItem extends Base {
  kind: "step";
  call: string;
  /** The tool's name, or "check". */
  tool: string;
  step: number;
  nested: boolean;
  originals?: boolean;
  action?: Action;
  /** The file or command of a call that failed before it had an action. */
  named?: string;
  state: "waiting" | "running" | "ok" | "failed" | "unfinished";
  errorClass?: string;
  output: string;
  images: Picture[];
  changed: boolean;
}

export interface NoteItem extends Base {
  kind: "note";
  event: EventOf<
    "model_retrying" | "model_switched" | "warned" | "noted" | "compacted" | "files_restored" | "run_resumed"
  >;
}

export interface VerdictItem extends Base {
  kind: "verdict";
  event: EventOf<"run_finished">;
  checks: EventOf<"check_finished">[];
  /** Set once the run was resumed past this ending. */
  superseded: boolean;
}

export type Item = UserItem | ReplyItem | StepItem | NoteItem | VerdictItem;

export interface Usage {
  input: number;
  output: number;
  cached: number;
  /** Undefined as soon as one request's price is unknown. */
  cost?: number;
}

export interface Conversation {
  id: string;
  /** The number of the last event that was applied. */
  cursor: number;
  items: Item[];
  runs: RunState[];
  /** What the run waits on the person for. */
  request?: EventOf<"approval_requested" | "question_asked">;
  usage: Usage;
  /** The last run's share of that. */
  runUsage: Usage;
  /** How full the model's window was at the last step, in tokens. */
  context: { used: number; window: number };
}

export const noUsage: Usage = { input: 0, output: 0, cached: 0, cost: 0 };

export function emptyConversation(id = ""): Conversation {
  return {
    id,
    cursor: 0,
    items: [],
    runs: [],
    request: undefined,
    usage: noUsage,
    runUsage: noUsage,
    context: { used: 0, window: 0 },
  };
}
