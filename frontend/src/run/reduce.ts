import type { Phrase } from "../bridge/calls";
import type { Batch, Delta, Line, Step, Summary } from "../bridge/runs";
import type { Conversation, Item, StepItem } from "./state";

/**
 * Applies the lines that follow the cursor without a gap, and takes the newer summaries. It changes neither argument,
 * and an item that no line touched stays the same object, so that its card is not drawn again.
 */
export function reduce(before: Conversation, { lines, runs }: Pick<Batch, "lines" | "runs">): Conversation {
  const own = runs.filter(({ conversation }) => conversation === before.id);
  const next = { ...before, items: [...before.items], runs: withNewer(before.runs, own) };
  for (const line of lines) {
    if (line.conversation === next.id && line.seq === next.cursor + 1) apply(next, line);
  }
  // No line ends a run whose program died, or whose disk is full.
  const last = next.runs.at(-1);
  if (last && last.status !== "running" && last.seq <= next.cursor) end(next, last.run, last.label, next.cursor + 0.5);
  return next;
}

/** Summaries overtake each other, so one replaces only an older one of its run. */
export function withNewer(known: Summary[], news: Summary[]): Summary[] {
  if (news.length === 0) return known;
  const byRun = new Map(known.map((summary) => [summary.run, summary]));
  for (const summary of news) {
    if (summary.seq >= (byRun.get(summary.run)?.seq ?? 0)) byRun.set(summary.run, summary);
  }
  return [...byRun.values()].sort((a, b) => a.started - b.started);
}

function apply(state: Conversation, line: Line): void {
  const { run, said, reply, step, note, ended } = line;
  const base = { key: line.seq, run };
  state.cursor = line.seq;
  if (!line.interjects) state.streamAfter = line.seq;
  if (said) {
    if (!said.queued) {
      state.step = 0;
      settleQueue(state, state.items.at(-1)?.run ?? "");
    }
    state.items.push({ ...base, kind: "user", ...said });
  }
  if (line.heard || line.dropped) settleQueue(state, run, line.dropped);
  if (reply) {
    state.step++;
    if (reply.text.trim() || reply.reasoning.trim()) state.items.push({ ...base, kind: "reply", ...reply });
  }
  if (step) putStep(state, line, step);
  if (note?.kind === "resumed") supersede(state, run);
  if (note) state.items.push({ ...base, kind: "note", note });
  if (ended) end(state, run, ended, line.seq);
}

function settleQueue(state: Conversation, run: string, dropped?: boolean): void {
  update(state, run, (item) => item.kind === "user" && !!item.queued && { ...item, queued: false, dropped });
}

const isOpen = (item: Item): item is StepItem =>
  item.kind === "step" && (item.state === "running" || item.state === "waiting");

function end(state: Conversation, run: string, label: Phrase, key: number): void {
  if (state.items.some((item) => item.kind === "verdict" && item.run === run && !item.superseded)) return;
  update(state, run, (item) => isOpen(item) && { ...item, state: "unfinished" });
  state.items.push({ key, run, kind: "verdict", label, superseded: false });
}

function supersede(state: Conversation, run: string): void {
  state.items = state.items.map((item) =>
    item.kind === "verdict" && item.run === run ? { ...item, superseded: true } : item,
  );
}

/** Replaces those of a run's latest items for which `change` gives another. */
function update(state: Conversation, run: string, change: (item: Item) => Item | false): void {
  for (let i = state.items.length - 1; state.items[i]?.run === run; i--) {
    const changed = change(state.items[i] as Item);
    if (changed) state.items[i] = changed;
  }
}

/** Adds to the card of a call that has no result yet, or makes one. Models reuse call IDs from step to step. */
function putStep(state: Conversation, { run, seq }: Line, news: Step): void {
  for (let i = state.items.length - 1; i >= 0; i--) {
    const item = state.items[i] as Item;
    const earlierStep = item.kind === "step" && item.step !== state.step;
    if (item.run !== run || (earlierStep && news.pass !== "early")) break; // that pass runs beside the steps
    if (isOpen(item) && item.call === news.call) {
      state.items[i] = { ...item, ...news, seq };
      return;
    }
  }
  state.items.push({ kind: "step", key: seq, run, step: state.step, seq, ...news });
}

const longestOutput = 8 << 10;

/** Adds a delta to what has streamed. It gives undefined if pieces are missing in between. */
export function extend(streamed: Delta | undefined, next: Delta): Delta | undefined {
  if (streamed && next.after < streamed.after) return streamed;
  if (next.after !== streamed?.after) return next.from === 0 ? next : undefined;
  if (next.to <= streamed.to) return streamed;
  if (next.from === 0) return next;
  if (next.from !== streamed.to) return undefined;
  const both = (part: "text" | "reasoning" | "output") => (streamed[part] ?? "") + (next[part] ?? "");
  const output = both("output").slice(-longestOutput);
  const asking = next.asking ?? streamed.asking;
  return { ...next, from: 0, text: both("text"), reasoning: both("reasoning"), output, asking };
}
