import { expect, test } from "vitest";
import { endsInStep, type Item } from "./state";

const running = { kind: "step", state: "running" };

test.each([
  [[running, { kind: "note" }, { kind: "user" }], true],
  [[{ kind: "step", state: "ok" }, { kind: "note" }], false],
  [[{ ...running, pass: "early" }], false],
])("a step is at work whatever is said beside it: %j", (items, want) => {
  expect(endsInStep(items as Item[])).toBe(want);
});
