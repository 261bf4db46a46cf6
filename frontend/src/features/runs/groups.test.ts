import { expect, test } from "vitest";
import type { Card } from "../../bridge/runs";
import { groupsOf } from "./groups";

const card = (run: string, group: string, contest?: string) => ({ run: { run, contest }, group }) as Card;

test("attempts stay together, in the group of the most pressing one", () => {
  const groups = groupsOf([
    card("d", "ready"),
    card("c", "finished", "x"),
    card("b", "needsYou", "x"),
    card("a", "ready"),
  ]);
  expect(
    groups.map(({ name, entries }) => [name, ...entries.map((entry) => entry.map(({ run }) => run.run).join(""))]),
  ).toEqual([
    ["needsYou", "bc"],
    ["ready", "d", "a"],
  ]);
});
