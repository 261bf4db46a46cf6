import { create } from "zustand";
import { createQueue } from "../bridge/calls";
import type { LanguageServer } from "../bridge/languages";
import {
  type AgentPreferences,
  type Preferences,
  Settings,
  type WindowPreferences,
  Workbench,
} from "../bridge/workbench";
import { toastError } from "../ui";
import { setAppearance } from "../ui/appearance";
import { type Language, languageFor, setLanguage } from "../ui/i18n";
import { setCatalog } from "../ui/say";

/** The settings of the window and the defaults of a run. They are loaded before anything draws. */
export const usePreferences = create(() => ({}) as Preferences);

/** The size of code text on screen, in pixels. */
export const codeSize = ({ window }: Preferences = usePreferences.getState()) =>
  Math.round((window.fontSize * window.zoom) / 100);

const languageCalls = createQueue();
let announced: Language | undefined;

/** Tells Go the language, and takes its catalog. English needs none, so it does not wait. */
async function adoptLanguage(next: Language): Promise<void> {
  if (next === announced) return;
  announced = next;
  const loaded = languageCalls(() => Workbench.SetLanguage(next)).then(setCatalog, toastError);
  if (next !== "en") await loaded;
  setLanguage(next);
}

export async function adoptPreferences(preferences: Preferences): Promise<void> {
  await adoptLanguage(languageFor(preferences.window.language));
  setAppearance(preferences.window.theme, preferences.window.zoom);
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

export function setLanguageServers(change: (current: LanguageServer[]) => LanguageServer[]) {
  return update(({ languages }) => Settings.SetLanguages(change(languages ?? [])));
}

export function setAgentPreferences(change: Partial<AgentPreferences>) {
  return update(({ agent }) => Settings.SetAgent({ ...agent, ...change }));
}
