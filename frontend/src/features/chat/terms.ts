import { create } from "zustand";
import { type Options, Runs, type Setup } from "../../bridge/runs";
import { usePreferences } from "../../shell/preferences";
import { toastError } from "../../ui";

/** The workspace's checks and safeguards, once loaded. */
export const useSetup = create<Partial<Setup>>(() => ({}));

export async function reloadSetup(): Promise<Setup> {
  const setup = await Runs.Setup();
  useSetup.setState(setup, true);
  return setup;
}

/** Reports whether the checks were taken. */
export async function setChecks(checks: string[]): Promise<boolean> {
  try {
    useSetup.setState({ checks: await Runs.SetChecks(checks) });
    return true;
  } catch (error) {
    toastError(error);
    return false;
  }
}

export type Mode = "agent" | "plan" | "ask";

/** The choices beside the input. */
export interface Terms {
  mode: Mode;
  /** Whether a run that would work in the workspace gets a worktree. */
  worktree: boolean;
  approve: string;
  allowTestEdits: boolean;
  allowOldFailures: boolean;
  noBaseline: boolean;
  /** The saved model that reviews the work. Until the person chooses, a resumed run keeps its own. */
  reviewer?: string;
  maxSteps: number;
  maxMinutes: number;
  maxCost: number;
}

/** What the person chose beside the input, for this conversation. The rest follows their settings. */
export const useChosen = create<Partial<Terms>>(() => ({}));

const defaulted = ["approve", "maxSteps", "maxMinutes", "maxCost"] as const;

/** The settings that a choice overrides. */
export type Defaults = Pick<Terms, (typeof defaulted)[number]>;

/** Drops each choice whose setting has changed since it was `before`; with no `before`, all of them. */
export function followSettings(before?: Partial<Defaults>): void {
  const { agent } = usePreferences.getState();
  const outdated = defaulted.filter((name) => before?.[name] !== agent[name]);
  if (outdated.length > 0) useChosen.setState(Object.fromEntries(outdated.map((name) => [name, undefined])));
}

function currentTerms(): Terms {
  const { agent } = usePreferences.getState();
  const chosen = useChosen.getState();
  return {
    approve: chosen.approve ?? agent.approve,
    mode: chosen.mode ?? "agent",
    worktree: chosen.worktree ?? false,
    allowTestEdits: chosen.allowTestEdits ?? false,
    allowOldFailures: chosen.allowOldFailures ?? false,
    noBaseline: chosen.noBaseline ?? false,
    reviewer: chosen.reviewer,
    maxSteps: chosen.maxSteps ?? agent.maxSteps,
    maxMinutes: chosen.maxMinutes ?? agent.maxMinutes,
    maxCost: chosen.maxCost ?? agent.maxCost,
  };
}

export function currentOptions(): Options {
  const { mode, maxMinutes, worktree: _, ...rest } = currentTerms();
  return { ...rest, plan: mode === "plan", readOnly: mode === "ask", maxSeconds: 60 * maxMinutes };
}

export function useTerms(): Terms {
  usePreferences((preferences) => preferences.agent);
  useChosen();
  return currentTerms();
}
