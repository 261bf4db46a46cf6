import type { Card } from "../../bridge/runs";

const order = ["needsYou", "working", "ready", "finished"] as const;

export interface Group {
  name: (typeof order)[number];
  /** Each is one run, or the attempts at one goal in the order in which they began. */
  entries: Card[][];
}

/** Sorts cards, given newest first, into the groups that have any. Attempts stay together, with their most pressing one. */
export function groupsOf(cards: Card[]): Group[] {
  const entries = new Map<string, Card[]>();
  for (const card of cards) {
    const key = card.run.contest ?? card.run.run;
    entries.set(key, [card, ...(entries.get(key) ?? [])]);
  }
  const groupOf = (entry: Card[]) => order.find((name) => entry.some(({ group }) => group === name));
  return order
    .map((name) => ({ name, entries: [...entries.values()].filter((entry) => groupOf(entry) === name) }))
    .filter((group) => group.entries.length > 0);
}
