/** Lines of one text, from 1. An `end` of 0 means none: the gap after line `start`. That is how Monaco gives them. */
export interface Lines {
  start: number;
  end: number;
}

const range = ({ start, end }: Lines): [number, number] => (end === 0 ? [start, start] : [start - 1, end]);

/** Returns `into` with some of its lines replaced by some lines of `from`. */
export function transplant(from: string, taken: Lines, into: string, replaced: Lines): string {
  const lines = into.split("\n");
  const [start, end] = range(replaced);
  return [...lines.slice(0, start), ...from.split("\n").slice(...range(taken)), ...lines.slice(end)].join("\n");
}
