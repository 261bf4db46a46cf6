import type { Action, EventOf, RunEvent, Spent } from "../bridge/runs";
import { type Conversation, type Item, noUsage, type RunState, type StepItem, type Usage } from "./state";

/**
 * Applies the events that follow the cursor without a gap, and skips the rest. It changes neither argument,
 * and an item that no event touched stays the same object, so that its card is not drawn again.
 */
export function reduce(before: Conversation, events: readonly RunEvent[]): Conversation {
  const next = { ...before, items: [...before.items], runs: [...before.runs] };
  for (const event of events) {
    if (event.conversation !== next.id) continue;
    // An ending that a full disk kept out of the journal has no number.
    if (event.seq === next.cursor + 1 || (event.seq === 0 && event.type === "run_finished")) {
      next.cursor = Math.max(next.cursor, event.seq);
      apply(next, event);
    }
  }
  return next;
}

function apply(state: Conversation, event: RunEvent): void {
  if (event.type === "run_started") begin(state, event);
  const index = state.runs.findLastIndex(({ id }) => id === event.run);
  const known = state.runs[index];
  if (!known) return;
  const run = { ...known };
  state.runs[index] = run;
  const base = { key: event.seq || state.cursor + 0.5, run: run.id };
  switch (event.type) {
    case "run_started":
    case "steered": {
      const { attachments = [], images = [] } = event;
      const text = event.type === "steered" ? event.text : event.goal;
      state.items.push({ ...base, kind: "user", text, attachments, images, queued: event.type === "steered" });
      break;
    }
    case "steering_read":
      update(state, run, (item) => item.kind === "user" && item.queued && { ...item, queued: false });
      break;
    case "run_resumed":
      Object.assign(run, { status: "running", awaits: undefined, planMode: event.settings.plan });
      if (run.phase === "planning" && !run.planMode) run.phase = "working";
      update(state, run, (item) => item.kind === "verdict" && { ...item, superseded: true });
      state.items.push({ ...base, kind: "note", event });
      break;
    case "run_finished":
      Object.assign(run, { status: event.status, awaits: event.awaits });
      state.request = undefined;
      update(state, run, (item) => isOpen(item) && { ...item, state: "unfinished" });
      state.items.push({ ...base, kind: "verdict", event, checks: run.checks, superseded: false });
      break;
    case "model_replied": {
      const { text = "", reasoning = "", calls = [] } = event.message;
      Object.assign(run, { steps: run.steps + 1, calls, checks: [] });
      spend(state, event.spent);
      state.context = { used: event.spent.usage.input + event.spent.usage.output, window: event.window };
      if (text.trim() || reasoning.trim()) state.items.push({ ...base, kind: "reply", text, reasoning });
      break;
    }
    case "model_consulted":
      spend(state, event.spent);
      break;
    case "approval_requested":
      state.request = event;
      putStep(state, run, event, { state: "waiting", action: event.action });
      break;
    case "question_asked":
      state.request = event;
      break;
    case "approval_answered":
      state.request = undefined;
      break;
    case "tool_started":
      if (!run.planMode && (event.intent.writes || (event.intent.unrepeatable && run.phase !== "exploring")))
        run.phase = "working";
      putStep(state, run, event, { state: "running", action: event.action, nested: Boolean(event.parent) });
      break;
    case "tool_finished":
      state.request = undefined;
      if (event.changes) Object.assign(run, { revision: run.revision + 1, undone: 0, phase: "working" });
      putStep(state, run, event, {
        ...outcome(event),
        errorClass: event.errorClass,
        images: event.images ?? [],
        named: event.ok ? undefined : namedBy(run, event.call),
      });
      break;
    case "plan_updated":
      run.tasks = event.tasks;
      if (run.phase === "exploring") run.phase = "planning";
      break;
    case "check_started":
      run.phase = "verifying";
      putStep(state, run, checkCall(event), { state: "running", action: event.action, originals: event.originals });
      break;
    case "check_finished":
      run.checks = [...run.checks.filter((old) => checkCall(old).call !== checkCall(event).call), event];
      if (event.changes) run.revision++;
      putStep(state, run, checkCall(event), outcome(event));
      break;
    case "files_restored":
      run.revision++;
      run.undone = Math.max(run.undone + (event.kind === "redo" ? -1 : 1), 0);
      state.items.push({ ...base, kind: "note", event });
      break;
    case "noted":
      if (event.kind === "checks_failed") run.phase = "working";
      if (event.kind !== "resumed") state.items.push({ ...base, kind: "note", event });
      break;
    case "compacted":
    case "model_retrying":
    case "model_switched":
    case "warned":
      state.items.push({ ...base, kind: "note", event });
      break;
    case "originals_removed":
      run.revision++;
      break;
    case "prompt_set":
    case "process_started":
    case "baseline_taken":
    case "originals_placed":
      break;
    default:
      event satisfies never;
  }
}

function begin(state: Conversation, { run, goal, settings }: EventOf<"run_started">): void {
  state.runUsage = noUsage;
  state.runs.push({
    id: run,
    goal,
    status: "running",
    phase: settings.plan ? "planning" : "exploring",
    planMode: settings.plan,
    sandbox: settings.sandbox,
    steps: 0,
    calls: [],
    tasks: [],
    checks: [],
    revision: 0,
    undone: 0,
  });
}

const isOpen = (item: Item): item is StepItem =>
  item.kind === "step" && (item.state === "running" || item.state === "waiting");

const checkCall = ({ seq, command, originals }: EventOf<"check_started" | "check_finished">) => ({
  seq,
  call: `check ${Boolean(originals)} ${command}`,
  tool: "check",
});

function outcome(event: { ok: boolean; output: string; changes?: unknown[]; blocked?: Action }): Partial<StepItem> {
  return {
    state: event.ok ? "ok" : "failed",
    output: event.output,
    changed: Boolean(event.changes),
    ...(event.blocked && { action: event.blocked }),
  };
}

function namedBy(run: RunState, call: string): string | undefined {
  try {
    const given: Record<string, unknown> = JSON.parse(run.calls.find(({ id }) => id === call)?.arguments ?? "{}");
    return [given.filePath, given.command, given.pattern, given.dirPath, given.path, given.skillId].find(
      (value) => typeof value === "string",
    );
  } catch {
    return undefined; // the arguments were what was wrong
  }
}

/** Replaces those of a run's items for which `change` gives another. */
function update(state: Conversation, run: RunState, change: (item: Item) => Item | false): void {
  for (let i = state.items.length - 1; state.items[i]?.run === run.id; i--) {
    const changed = change(state.items[i] as Item);
    if (changed) state.items[i] = changed;
  }
}

/** Changes the card of a call that has no result yet, or adds one. Models reuse call IDs from step to step. */
function putStep(
  state: Conversation,
  run: RunState,
  { seq, call, tool }: { seq: number; call: string; tool: string },
  change: Partial<StepItem>,
): void {
  for (let i = state.items.length - 1; i >= 0; i--) {
    const item = state.items[i] as Item;
    if (item.run !== run.id || (item.kind === "step" && item.step !== run.steps)) break;
    if (isOpen(item) && item.call === call) {
      state.items[i] = { ...item, ...change };
      return;
    }
  }
  state.items.push({
    ...{ kind: "step", key: seq, run: run.id, call, tool, step: run.steps },
    ...{ nested: false, state: "running", output: "", images: [], changed: false },
    ...change,
  });
}

function spend(state: Conversation, { usage, cost }: Spent): void {
  const add = (sum: Usage): Usage => ({
    input: sum.input + usage.input,
    output: sum.output + usage.output,
    cached: sum.cached + usage.cached,
    cost: sum.cost === undefined || cost === undefined ? undefined : sum.cost + cost,
  });
  state.usage = add(state.usage);
  state.runUsage = add(state.runUsage);
}
