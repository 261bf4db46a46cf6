import { create } from "zustand";
import { onEvent } from "../../bridge/events";
import { Files, type SearchResult } from "../../bridge/files";
import { errorText } from "../../ui";
import { splitGlobs } from "./globs";

interface Query {
  pattern: string;
  globs: string;
  regexp: boolean;
  caseSensitive: boolean;
}

export const useSearch = create<Query & { running: boolean; result?: SearchResult; error?: string }>(() => ({
  pattern: "",
  globs: "",
  regexp: false,
  caseSensitive: false,
  running: false,
}));

let turn = 0;
let timer: ReturnType<typeof setTimeout> | undefined;
let underWay: Promise<void> = Promise.resolve();

/** Changes the query, and searches once the typing pauses. */
export function setSearch(change: Partial<Query>): void {
  useSearch.setState(change);
  const mine = ++turn;
  clearTimeout(timer);
  timer = setTimeout(() => {
    // One at a time: of two in flight, the older could arrive last and cancel the newer.
    underWay = Promise.all([Files.CancelSearch(), underWay]).then(() => run(mine));
  }, 200);
}

async function run(mine: number): Promise<void> {
  const { pattern, globs, regexp, caseSensitive } = useSearch.getState();
  if (mine !== turn) return;
  useSearch.setState({ running: pattern !== "", error: undefined, ...(pattern === "" && { result: undefined }) });
  if (pattern === "") return;
  const show = (state: { result?: SearchResult; error?: string; running: boolean }) =>
    mine === turn && useSearch.setState(state);
  const stopListening = onEvent<SearchResult>(`files:found:${mine}`, (result) => show({ result, running: true }));
  try {
    show({
      result: await Files.Search({ id: String(mine), pattern, regexp, caseSensitive, globs: splitGlobs(globs) }),
      running: false,
    });
  } catch (error) {
    show({ result: undefined, error: errorText(error), running: false });
  } finally {
    stopListening();
  }
}
