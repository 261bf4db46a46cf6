/** Returns a function that takes events numbered from 0 in any order, and delivers them in theirs. */
export function inOrder<Event extends { seq: number }>(deliver: (event: Event) => void): (event: Event) => void {
  const early = new Map<number, Event>();
  let next = 0;
  return (event) => {
    early.set(event.seq, event);
    for (let due = early.get(next); due; due = early.get(next)) {
      early.delete(next++);
      deliver(due);
    }
  };
}
