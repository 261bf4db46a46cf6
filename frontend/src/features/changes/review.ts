import { create } from "zustand";
import { type ChangedFile, Runs } from "../../bridge/runs";
import type { Conversation } from "../../run/state";
import { useConversation } from "../../run/store";
import { type ChangeKind, setAgentChanges } from "../../shell/intents";
import { loadView, saveView } from "../../shell/workbench";

const mostKept = 2000;

/** The changes that the person has kept. Each names its content, so a file that changes again is up for review again. */
export const useKept = create<{ kept: string[] }>(() => ({ kept: [] }));

export const keyOf = (run: string, file: ChangedFile) => `${run} ${file.hash?.slice(0, 12) ?? ""} ${file.path}`;

export function keep(run: string, files: ChangedFile[]): void {
  const added = files.map((file) => keyOf(run, file));
  useKept.setState(({ kept }) => ({ kept: [...new Set([...kept, ...added])].slice(-mostKept) }));
  saveView("changes", useKept.getState());
}

/** By run and path, for a file that is partly reviewed: its text before the run, with the hunks that the person has kept. */
export const useAccepted = create<Record<string, string | undefined>>(() => ({}));

const lastChanging = (state: Conversation) => state.runs.findLast(({ revision }) => revision > 0);

/** Marks in the explorer what the conversation's latest changing run did, until the person keeps or reverts it. */
export function followChanges(): void {
  useKept.setState(loadView("changes", useKept.getState()));
  let timer: ReturnType<typeof setTimeout> | undefined;
  const mark = async () => {
    timer = undefined;
    const run = lastChanging(useConversation.getState())?.run ?? "";
    const files = run ? await Runs.ChangedFiles(run).catch(() => []) : [];
    const kept = new Set(useKept.getState().kept);
    setAgentChanges(files.filter((file) => !kept.has(keyOf(run, file))).map((f) => [f.path, f.verb as ChangeKind]));
  };
  const soon = () => {
    if (timer === undefined) timer = setTimeout(mark, 250);
  };
  useKept.subscribe(soon);
  useConversation.subscribe((now, before) => {
    const [a, b] = [lastChanging(now), lastChanging(before)];
    if (a?.run !== b?.run || a?.revision !== b?.revision) soon();
  });
}
