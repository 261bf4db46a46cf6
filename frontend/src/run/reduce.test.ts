import { expect, test } from "vitest";
import type { Delta, Line, Summary } from "../bridge/runs";
import { extend, reduce } from "./reduce";
import { emptyConversation } from "./state";

const numbered = (...parts: object[]) =>
  parts.map((part, i) => ({ conversation: "c", run: "r", seq: i + 1, ...part }) as Line);
const summary = (seq: number, status: string) => ({ conversation: "c", run: "r", seq, status }) as Summary;

const started = { said: { text: "fix it" } };
const reply = (text = "") => ({ reply: { text, reasoning: "" } });
const step = (state: string, more = {}) => ({ step: { call: "a", tool: "file_edit", state, ...more } });
const fold = (lines: Line[], runs: Summary[] = [], from = emptyConversation("c")) => reduce(from, { lines, runs });

test("an approval, its start and its result are one card", () => {
  const asked = step("waiting", { action: { target: "a.py" } });
  const { items } = fold(numbered(started, reply(), asked, {}, step("running"), step("ok", { changed: true })));
  expect(items).toMatchObject([{ kind: "user" }, { state: "ok", changed: true, step: 1, action: { target: "a.py" } }]);
});

test("a call ID that comes again in a later step gets a card of its own", () => {
  const { items } = fold(numbered(started, reply(), step("running"), reply(), step("running")));
  expect(items.slice(1)).toMatchObject([{ step: 1 }, { step: 2 }]);
});

test("lines past a gap, repeats and other conversations are skipped, and untouched items stay the same", () => {
  const lines = numbered(started, reply("one"), reply("two"), reply("three"));
  const first = fold(lines.slice(0, 2));
  const stranger = { ...lines[2], conversation: "other" } as Line;
  const second = fold([lines[1], stranger, lines[3]] as Line[], [], first);
  expect([second.cursor, second.items.length]).toEqual([2, 2]);
  expect(fold(lines, [], second).items[1]).toBe(first.items[1]);
});

test("a summary that was overtaken changes nothing", () => {
  const state = fold([], [summary(3, "running")], fold([], [summary(9, "done")]));
  expect(state.runs).toMatchObject([{ status: "done" }]);
});

test("a run that died gets one card, which a resume supersedes", () => {
  const ended = { ended: { text: "Interrupted" } };
  const lines = numbered(started, reply(), step("running"), ended, { note: { kind: "resumed" } });
  const dead = fold(lines.slice(0, 3), [summary(3, "interrupted")]);
  expect(dead.items.slice(1)).toMatchObject([{ state: "unfinished" }, { kind: "verdict", superseded: false }]);
  const resumed = fold(lines, [summary(5, "running")], dead);
  expect(resumed.items.slice(2)).toMatchObject([{ kind: "verdict", superseded: true }, { kind: "note" }]);
});

test("a steering message waits until the model has it, and does not end the stream", () => {
  const lines = numbered(started, { said: { text: "also", queued: true }, interjects: true }, { heard: true });
  expect(fold(lines.slice(0, 2))).toMatchObject({ streamAfter: 1, items: [{}, { queued: true }] });
  expect(fold(lines).items[1]).toMatchObject({ queued: false });
});

test("deltas add up in order, and a gap is noticed", () => {
  const delta = (after: number, from: number, to: number, text: string) => ({ after, from, to, text }) as Delta;
  const two = extend(delta(1, 0, 1, "a"), delta(1, 1, 2, "b"));
  expect(two?.text).toBe("ab");
  expect(extend(two, delta(1, 1, 2, "b"))).toBe(two);
  expect(extend(two, delta(0, 0, 9, "old"))).toBe(two);
  expect(extend(two, delta(1, 3, 4, "d"))).toBeUndefined();
  expect(extend(two, delta(2, 1, 2, "y"))).toBeUndefined();
  expect(extend(two, delta(1, 0, 4, "abcd"))?.text).toBe("abcd");
});
