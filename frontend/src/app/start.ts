import { onEvent } from "../bridge/events";
import { startChanges } from "../features/changes/start";
import { chatParts, startChat } from "../features/chat/start";
import { startEditor } from "../features/editor/start";
import { startExplorer } from "../features/explorer/start";
import { startGit } from "../features/git/start";
import { startLanguages } from "../features/languages/start";
import { startLoops } from "../features/loops/start";
import { startRuns } from "../features/runs/start";
import { startTerminal } from "../features/terminal/start";
import { listenForShortcuts } from "../shell/commands";
import { request } from "../shell/intents";
import { restorePanels } from "../shell/panels";
import { adoptPreferences, reloadPreferences } from "../shell/preferences";
import { workbench } from "../shell/workbench";
import { say, toast } from "../ui";
import { registerAppCommands } from "./appCommands";
import { early } from "./early";
import { listenToWindow } from "./lifecycle";
import { mendLostPress } from "./lostPress";
import { t } from "./messages";

/** Loads the window's state and starts each feature, once, before anything draws. */
export async function start(): Promise<void> {
  const [{ preferences, drafts, problem, ...state }] = await early;
  document.documentElement.dataset.platform = state.platform;
  Object.assign(workbench, state);
  await adoptPreferences(preferences);
  onEvent("settings:changed", reloadPreferences);
  restorePanels();
  registerAppCommands();
  listenForShortcuts();
  listenToWindow();
  mendLostPress();
  if (workbench.root) {
    startExplorer();
    startEditor(drafts);
    startTerminal();
    startChat();
    startChanges();
    startRuns(chatParts);
    startLoops();
    startGit();
    startLanguages();
  }
  if (problem.text) toast(say(problem), { tone: "danger" });
  if (preferences.damage.text) {
    toast(t("damagedSettings"), {
      tone: "danger",
      action: { label: t("details"), run: () => request("openSettings", {}) },
    });
  }
}
