import { expect, test } from "vitest";
import { inOrder } from "./ordered";

test("events that overtook each other are delivered in order", () => {
  const seen: number[] = [];
  const receive = inOrder(({ seq }) => seen.push(seq));
  for (const seq of [2, 0, 3]) receive({ seq });
  expect(seen).toEqual([0]);
  receive({ seq: 1 });
  expect(seen).toEqual([0, 1, 2, 3]);
});
