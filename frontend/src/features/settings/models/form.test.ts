import { expect, test } from "vitest";
import { readNumber } from "./form";

test("numbers are read as people type them, and an ambiguous one is refused", () => {
  for (const text of ["128000", "128,000", "128.000", "128 000", "128K", "１２８０００"]) {
    expect(readNumber(text, true)).toBe(128000);
  }
  for (const text of ["0.75", "0,75", ".75", "$0.75"]) expect(readNumber(text, false)).toBe(0.75);
  for (const text of ["1.5", "-1", "many", "1.500k"]) expect(readNumber(text, true)).toBeNaN();
  expect(readNumber("1,250", false)).toBeNaN();
  expect(readNumber(" ", true)).toBeUndefined();
});
