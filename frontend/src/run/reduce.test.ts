import { expect, test } from "vitest";
import type { RunEvent } from "../bridge/runs";
import { reduce } from "./reduce";
import { emptyConversation } from "./state";

const numbered = (...bodies: object[]) =>
  bodies.map((body, i) => ({ conversation: "c", run: "r", seq: i + 1, ...body }) as RunEvent);

const started = { type: "run_started", goal: "fix it", settings: { plan: false, sandbox: true } };
const reply = (text: string, cost?: number) => ({
  type: "model_replied",
  message: { text },
  window: 1000,
  spent: { usage: { input: 100, output: 10, cached: 0 }, cost },
});
const call = { call: "a", tool: "file_edit" };
const edit = [
  { type: "tool_started", ...call, action: { target: "a.py" }, intent: { writes: [{}] } },
  { type: "tool_finished", ...call, ok: true, output: "Edited", changes: [{}] },
];
const fold = (events: RunEvent[]) => reduce(emptyConversation("c"), events);

test("an approval, its start and its result are one card", () => {
  const asked = { type: "approval_requested", ...call, action: { target: "a.py" } };
  const events = numbered(started, reply(""), asked, { type: "approval_answered", call: "a" }, ...edit);
  expect(fold(events.slice(0, 3)).request).toMatchObject({ call: "a" });
  const state = fold(events);
  expect(state.request).toBeUndefined();
  expect(state.items).toMatchObject([{ kind: "user" }, { kind: "step", state: "ok", changed: true, step: 1 }]);
  expect(state.runs[0]).toMatchObject({ phase: "working", revision: 1 });
});

test("a call that fails before it starts still names its file, if its arguments can be read", () => {
  const failing = (text: string) => [
    { ...reply(""), message: { calls: [{ id: "a", arguments: text }] } },
    { type: "tool_finished", ...call, ok: false, output: "Error" },
  ];
  const { items } = fold(numbered(started, ...failing('{"filePath": "a.py"}'), ...failing('{"filePath": "a')));
  expect(items.slice(1)).toMatchObject([{ named: "a.py" }, { named: undefined }]);
});

test("a call ID that comes again in a later step gets a card of its own", () => {
  expect(fold(numbered(started, reply(""), ...edit, reply(""), ...edit)).items).toHaveLength(3);
});

test("events that come twice, after a gap or for another conversation are skipped", () => {
  const [first, second, third] = numbered(started, reply("one"), reply("two")) as [RunEvent, RunEvent, RunEvent];
  const state = fold([first, first, third, { ...second, conversation: "other" }]);
  expect(state.cursor).toBe(1);
  expect(reduce(state, [second, third])).toEqual(fold([first, second, third]));
});

test("the state before is left alone, and untouched items stay the same objects", () => {
  const events = numbered(started, reply("one"), ...edit);
  const before = fold(events.slice(0, 3));
  const copy = structuredClone(before);
  expect(reduce(before, events).items[1]).toBe(before.items[1]);
  expect(before).toEqual(copy);
});

test("one unknown price makes the cost unknown, not smaller", () => {
  expect(fold(numbered(started, reply("a", 0.5), reply("b", 0.25))).usage).toMatchObject({ cost: 0.75, input: 200 });
  expect(fold(numbered(started, reply("a", 0.5), reply("b"))).usage.cost).toBeUndefined();
});

test("resuming supersedes the ending before it", () => {
  const paused = { type: "run_finished", status: "paused" };
  const state = fold(numbered(started, paused, { type: "run_resumed", settings: {} }));
  expect(state.items[1]).toMatchObject({ kind: "verdict", superseded: true });
  expect(state.runs[0]?.status).toBe("running");
});

test("an ending that could not be stored still ends the run on screen", () => {
  const state = fold(numbered(started, { type: "run_finished", status: "stopped", seq: 0 }));
  expect([state.cursor, state.runs[0]?.status]).toEqual([1, "stopped"]);
});
