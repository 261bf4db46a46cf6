import { create } from "zustand";
import { onEvent } from "../../bridge/events";
import { Files, type SearchQuery, type SearchResult } from "../../bridge/files";
import { errorText } from "../../ui";
import { splitGlobs } from "./globs";

interface Query {
  pattern: string;
  globs: string;
  regexp: boolean;
  caseSensitive: boolean;
  replacement: string;
}

interface Search extends Query {
  running: boolean;
  /** `asked` is the query that gave the hits, which the fields may since have left behind. */
  result?: SearchResult & { asked: SearchQuery };
  error?: string;
  replacing: boolean;
  /** What the last replacement did, while it can be undone. */
  replaced?: { hits: number; files: number };
}

export const useSearch = create<Search>(() => ({
  pattern: "",
  globs: "",
  regexp: false,
  caseSensitive: false,
  replacement: "",
  running: false,
  replacing: false,
}));

let turn = 0;
let timer: ReturnType<typeof setTimeout> | undefined;
let underWay: Promise<void> = Promise.resolve();

/** Changes the query, and searches once the typing pauses. */
export function setSearch(change: Partial<Query>): void {
  useSearch.setState({ ...change, running: (change.pattern ?? useSearch.getState().pattern) !== "" });
  const mine = ++turn;
  clearTimeout(timer);
  timer = setTimeout(() => {
    // One at a time: of two in flight, the older could arrive last and cancel the newer.
    underWay = Promise.all([Files.CancelSearch(), underWay]).then(() => run(mine));
  }, 200);
}

async function run(mine: number): Promise<void> {
  const { pattern, globs, regexp, caseSensitive, replacement } = useSearch.getState();
  if (mine !== turn) return;
  useSearch.setState({ error: undefined, ...(pattern === "" && { result: undefined }) });
  if (pattern === "") return;
  const asked = { id: String(mine), pattern, regexp, caseSensitive, replacement, globs: splitGlobs(globs) };
  const show = (state: Partial<Search>) => mine === turn && useSearch.setState(state);
  const stopListening = onEvent<SearchResult>(`files:found:${mine}`, (found) => show({ result: { ...found, asked } }));
  try {
    show({ result: { ...(await Files.Search(asked)), asked }, running: false });
  } catch (error) {
    show({ result: undefined, error: errorText(error), running: false });
  } finally {
    stopListening();
  }
}
