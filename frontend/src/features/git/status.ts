import { create } from "zustand";
import { onEvent } from "../../bridge/events";
import { Git, type GitFile, type GitStatus } from "../../bridge/git";
import type { Batch } from "../../bridge/runs";
import { type GitMark, handle, useGitChanges } from "../../shell/intents";
import { watch } from "../../shell/watch";

/** `status` is replaced only when it differs. `looks` counts the readings, since a file can change and keep its state. */
export const useGit = create<{ status?: GitStatus; error?: unknown; looks: number }>(() => ({ looks: 0 }));

function markOf({ staged, unstaged }: GitFile): GitMark {
  const whatItIs = unstaged !== "deleted" && (staged === "added" || staged === "renamed");
  return (whatItIs ? staged : unstaged || staged) as GitMark;
}

let known = "";

function adopt(status: GitStatus): void {
  const text = JSON.stringify(status);
  if (text === known) return;
  known = text;
  const signals = useGit.getState().status?.signals;
  useGit.setState({ status });
  useGitChanges.setState({
    changes: new Map(status.files.map((file) => [file.path, { mark: markOf(file), from: file.from }])),
    head: status.absent ? undefined : status.head,
  });
  if (String(signals) !== String(status.signals)) watch(status.signals, refreshSoon).then(refreshSoon, () => {});
}

/** How long the last reading took. The pauses grow with it, so that a large repository takes no more of the processor. */
let cost = 0;
let started = 0;
let shown = 0;

export async function refresh(): Promise<void> {
  const [turn, from] = [++started, performance.now()];
  const { status, error } = await Git.Status().then(
    (status) => ({ status, error: undefined }),
    (error: unknown) => ({ status: undefined, error }),
  );
  cost = performance.now() - from;
  if (turn < shown) return;
  shown = turn;
  if (status) adopt(status);
  useGit.setState(({ looks }) => ({ error, looks: looks + 1 }));
}

let wanted = false;
let pacing = false;

async function refreshSoon(): Promise<void> {
  wanted = true;
  if (pacing) return;
  pacing = true;
  while (wanted) {
    await new Promise((resolve) => setTimeout(resolve, Math.min(Math.max(150, 4 * cost), 3000)));
    wanted = false;
    await refresh();
  }
  pacing = false;
}

/** Nothing tells of an edit that another program makes to a file that is not open, so the view looks while it is seen. */
export function lookWhileShown(): () => void {
  let last = -Infinity;
  const look = () => {
    const seen = !document.hidden && document.querySelector(".git-view")?.checkVisibility?.() !== false;
    if (!seen || performance.now() - last < 100 * cost) return; // the latest cost, so one slow reading is forgotten
    last = performance.now();
    refreshSoon();
  };
  const timer = setInterval(look, 4000);
  look();
  return () => clearInterval(timer);
}

/** Reads the status whenever something says that it may have changed. */
export function followGit(): void {
  const inRepository = () => !useGit.getState().status?.absent && refreshSoon();
  onEvent("files:changed", refreshSoon);
  for (const topic of ["git", "security"]) onEvent(`${topic}:changed`, refreshSoon);
  addEventListener("focus", refreshSoon);
  let quiet: ReturnType<typeof setTimeout> | undefined;
  handle("filesTouched", () => {
    clearTimeout(quiet);
    quiet = setTimeout(inRepository, 600);
  });
  const revisions = new Map<string, string>();
  onEvent<Batch>("run:batch", ({ runs }) => {
    for (const { run, checkout, revision, status } of runs) {
      if (!checkout && revisions.get(run) !== `${revision}${status}`) inRepository();
      revisions.set(run, `${revision}${status}`);
    }
  });
  refresh();
}
