import type { Lines } from "../../ui/DiffView";

const range = ({ start, end }: Lines): [number, number] => (end === 0 ? [start, start] : [start - 1, end]);

export const linesOf = (text: string, lines: Lines) => text.split("\n").slice(...range(lines));

/** Lines that take the place of others. */
export interface Patch {
  replaced: Lines;
  lines: string[];
}

export function patched(text: string, { replaced, lines }: Patch): string {
  const all = text.split("\n");
  const [start, end] = range(replaced);
  return [...all.slice(0, start), ...lines, ...all.slice(end)].join("\n");
}

/** Returns `into` with some of its lines replaced by some lines of `from`. */
export function transplant(from: string, taken: Lines, into: string, replaced: Lines): string {
  return patched(into, { replaced, lines: linesOf(from, taken) });
}
