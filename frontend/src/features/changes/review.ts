import { create } from "zustand";
import { type ChangedFile, Runs } from "../../bridge/runs";
import type { Conversation } from "../../run/state";
import { changerOf, useConversation } from "../../run/store";
import { type ChangeKind, setAgentChanges } from "../../shell/intents";
import { loadView, saveView } from "../../shell/workbench";
import { type Patch, patched } from "./hunks";
import { restoreWithPreview, useRestores } from "./restore";

const mostKept = 2000;
const mostPartlyKept = 500;

/** The changes that the person has kept. Each names its content, so a file that changes again is up for review again. */
export const useKept = create<{ kept: string[] }>(() => ({ kept: [] }));

export const keyOf = (run: string, file: ChangedFile) => `${run} ${file.hash?.slice(0, 12) ?? ""} ${file.path}`;

export function keep(run: string, files: ChangedFile[]): void {
  const added = files.map((file) => keyOf(run, file));
  useKept.setState(({ kept }) => ({ kept: [...new Set([...kept, ...added])].slice(-mostKept) }));
  saveView("changes", useKept.getState());
}

/** By run and path, for a file that is partly reviewed: the kept hunks, to apply in order to its text before the run. */
export const useKeptHunks = create<{ files: Record<string, Patch[] | undefined> }>(() => ({ files: {} }));

export const fileKey = (run: string, path: string) => `${run} ${path}`;

export function keepHunk(run: string, path: string, hunk: Patch): void {
  const key = fileKey(run, path);
  const { [key]: earlier = [], ...others } = useKeptHunks.getState().files;
  const newest = Object.entries(others).slice(1 - mostPartlyKept);
  useKeptHunks.setState({ files: { ...Object.fromEntries(newest), [key]: [...earlier, hunk] } });
  saveView("hunks", useKeptHunks.getState());
}

/** Reverts files, but for their kept hunks, once the person has seen what that does. */
export async function revert(run: string, paths: string[], isWholeRun = false): Promise<void> {
  const keeping: Record<string, string> = {};
  for (const path of paths) {
    const hunks = useKeptHunks.getState().files[fileKey(run, path)];
    if (hunks) keeping[path] = hunks.reduce(patched, (await Runs.Compare(run, path)).before);
  }
  const undoes = isWholeRun && Object.keys(keeping).length === 0;
  await restoreWithPreview(undoes ? { run } : { run, paths, keeping });
}

const lastChanging = (state: Conversation) => state.runs.findLast(({ revision }) => revision > 0);

/** Marks in the explorer what the conversation's latest changing run did, until the person keeps or reverts it. */
export function followChanges(): void {
  useKept.setState(loadView("changes", useKept.getState()));
  useKeptHunks.setState(loadView("hunks", useKeptHunks.getState()));
  let timer: ReturnType<typeof setTimeout> | undefined;
  const mark = async () => {
    timer = undefined;
    const last = lastChanging(useConversation.getState());
    const run = last && (!last.checkout || last.fate?.fate === "landed") ? changerOf(last) : "";
    const files = run ? await Runs.ChangedFiles(run).catch(() => []) : [];
    const kept = new Set(useKept.getState().kept);
    setAgentChanges(files.filter((file) => !kept.has(keyOf(run, file))).map((f) => [f.path, f.verb as ChangeKind]));
  };
  const soon = () => {
    if (timer === undefined) timer = setTimeout(mark, 250);
  };
  useKept.subscribe(soon);
  useRestores.subscribe(soon);
  useConversation.subscribe((now, before) => {
    const [a, b] = [lastChanging(now), lastChanging(before)];
    if (a?.run !== b?.run || a?.revision !== b?.revision || a?.fate?.fate !== b?.fate?.fate) soon();
  });
}
