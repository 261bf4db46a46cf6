import { createQueue } from "../bridge/calls";
import { onEvent } from "../bridge/events";
import { Files } from "../bridge/files";

const watchers = new Map<(path: string) => unknown, ReadonlySet<string>>();
const inTurn = createQueue();
let next: Promise<void> | undefined;
let listening = false;

/**
 * Makes `paths` the files and folders for which `onChange` is called; a folder changes when its list of names does.
 * Every change after the promise settles is reported, so watch first and read second.
 */
export function watch(paths: Iterable<string>, onChange: (path: string) => unknown): Promise<void> {
  if (!listening) {
    listening = true;
    onEvent<string[]>("files:changed", (changed) => {
      for (const [listener, watched] of watchers) for (const path of changed) if (watched.has(path)) listener(path);
    });
  }
  watchers.set(onChange, new Set(paths));
  if (watchers.get(onChange)?.size === 0) watchers.delete(onChange);
  next ??= inTurn(() => {
    next = undefined;
    return Files.Watch([...new Set([...watchers.values()].flatMap((set) => [...set]))]);
  });
  return next;
}
