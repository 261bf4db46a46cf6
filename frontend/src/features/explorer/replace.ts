import { Files, type SearchHit } from "../../bridge/files";
import { useDocuments } from "../../shell/documents";
import { request } from "../../shell/intents";
import { confirm } from "../../ui";
import { t } from "./messages";
import { setSearch, useSearch } from "./search";

/** Takes hits out of the results, and so out of a replacement. */
export function dismiss(hits: SearchHit[]): void {
  const gone = new Set(hits);
  useSearch.setState(({ result }) => ({
    result: result && { ...result, hits: result.hits.filter((hit) => !gone.has(hit)) },
  }));
}

export function byFile(hits: SearchHit[]): Map<string, SearchHit[]> {
  const files = new Map<string, SearchHit[]>();
  for (const hit of hits) files.get(hit.path)?.push(hit) ?? files.set(hit.path, [hit]);
  return files;
}

export function canReplace({ replacing, running, result } = useSearch.getState()): boolean {
  return replacing && !running && !!result && result.hits.length > 0 && !result.capped;
}

async function thenSearchAgain(work: () => Promise<void>): Promise<void> {
  useSearch.setState({ running: true });
  try {
    await work();
  } finally {
    setSearch({});
    request("filesTouched", {});
  }
}

/** The results are of the files on disk, so unsaved edits are saved and searched first. */
async function saveFirst(paths: string[]): Promise<void> {
  const question = { title: t("unsavedTitle", { n: paths.length }), message: t("unsavedMessage") };
  if (!(await confirm({ ...question, action: t("saveAndSearch") }))) return;
  await thenSearchAgain(async () => {
    for (const path of paths) await useDocuments.getState().save(path);
  });
}

/** Replaces the hits on show, all or none. */
export async function replaceAll(): Promise<void> {
  const { result } = useSearch.getState();
  if (!result || !canReplace()) return;
  const files = [...byFile(result.hits)].map(([path, hits]) => ({
    path,
    places: hits.map(({ line, column }) => ({ line, column })),
  }));
  const unsaved = files.map(({ path }) => path).filter(useDocuments.getState().isDirty);
  if (unsaved.length > 0) return saveFirst(unsaved);
  await thenSearchAgain(async () => {
    await Files.Replace(result.asked, files);
    useSearch.setState({ replaced: { hits: result.hits.length, files: files.length } });
  });
}

export function undoReplace(): Promise<void> {
  useSearch.setState({ replaced: undefined });
  return thenSearchAgain(Files.UndoReplace);
}
