import { expect, test } from "vitest";
import { transplant } from "./hunks";

test("a changed, an inserted and a deleted line each move across alone", () => {
  expect(transplant("a\nb\nc\n", { start: 2, end: 2 }, "A\nB\nC\n", { start: 2, end: 2 })).toBe("A\nb\nC\n");
  expect(transplant("a\nc\n", { start: 1, end: 0 }, "a\nb\nC\n", { start: 2, end: 2 })).toBe("a\nC\n");
  expect(transplant("a\nb\n", { start: 1, end: 1 }, "B\n", { start: 0, end: 0 })).toBe("a\nB\n");
});

test("a last line without its line end gets it back", () => {
  expect(transplant("a\n", { start: 2, end: 2 }, "a", { start: 1, end: 0 })).toBe("a\n");
});
