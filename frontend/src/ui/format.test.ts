import { expect, test } from "vitest";
import { parseNumber } from "./format";

test("numbers are read as people type them, unless that is a guess", () => {
  expect(["$5", "0,5", "０．５", " 2 $", "", "0,125"].map(parseNumber)).toEqual([5, 0.5, 0.5, 2, 0, 0.125]);
  for (const text of ["1,000", "1,2,3", "five"]) expect(parseNumber(text)).toBeNaN();
});
