import { create } from "zustand";
import { createQueue } from "../bridge/calls";
import { type AgentPreferences, type Preferences, Settings, type WindowPreferences } from "../bridge/workbench";
import { toastError } from "../ui";
import { setLanguage } from "../ui/i18n";

/** The settings of the window and the defaults of a run. They are loaded before anything draws. */
export const usePreferences = create(() => ({}) as Preferences);

export function adoptPreferences(preferences: Preferences): void {
  setLanguage(preferences.window.language);
  usePreferences.setState(preferences, true);
}

const inTurn = createQueue();

/** Each change starts from the file as it is now, which the person or the command line may have edited. */
function update(change: (current: Preferences) => Promise<Preferences>): Promise<void> {
  return inTurn(async () => adoptPreferences(await change(await Settings.Get()))).catch(toastError);
}

export const reloadPreferences = () => update(async (current) => current);

export function setWindowPreferences(
  change: Partial<WindowPreferences> | ((current: WindowPreferences) => Partial<WindowPreferences>),
) {
  return update(({ window }) =>
    Settings.SetWindow({ ...window, ...(typeof change === "function" ? change(window) : change) }),
  );
}

export function setAgentPreferences(change: Partial<AgentPreferences>) {
  return update(({ agent }) => Settings.SetAgent({ ...agent, ...change }));
}
