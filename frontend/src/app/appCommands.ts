import { registerCommands } from "../shell/commands";
import { request, useActiveFile } from "../shell/intents";
import { togglePanel } from "../shell/panels";
import { setWindowPreferences } from "../shell/preferences";
import { workbench } from "../shell/workbench";
import { useAppearance } from "../ui/appearance";
import { openWorkspace, pickWorkspace, quit } from "./lifecycle";
import { t } from "./messages";
import { quickOpen } from "./quickOpen";

export function registerAppCommands(): void {
  const palette = (initial: string) => () => quickOpen(initial);
  const resizeCode = (step: number) => () =>
    setWindowPreferences(({ fontSize }) => ({ fontSize: Math.min(Math.max(fontSize + step, 8), 32) }));
  const zoom = (step: number) => () =>
    setWindowPreferences(({ zoom }) => ({ zoom: step === 0 ? 100 : Math.min(Math.max(zoom + step, 50), 250) }));
  const switchTheme = () =>
    setWindowPreferences({ theme: useAppearance.getState().theme === "dark" ? "light" : "dark" });
  const when = () => workbench.root !== "";
  registerCommands([
    { id: "palette.files", title: () => t("goToFile"), keys: "Mod+P", when, run: palette("") },
    { id: "palette.commands", title: () => t("showCommands"), keys: "Mod+Shift+P", run: palette(">") },
    {
      id: "palette.line",
      title: () => t("goToLine"),
      keys: "Ctrl+G",
      when: () => !!useActiveFile.getState().file?.text,
      run: palette(":"),
    },
    { id: "workspace.open", title: () => t("openFolder"), keys: "Mod+O", run: pickWorkspace },
    { id: "workspace.recent", title: () => t("openRecent"), keys: "Mod+R", run: palette("#") },
    { id: "workspace.close", title: () => t("closeFolder"), when, run: () => openWorkspace("") },
    {
      id: "view.explorer",
      title: () => t("toggle", { panel: t("explorer") }),
      keys: "Mod+B",
      when,
      run: () => togglePanel("explorer"),
    },
    {
      id: "view.chat",
      title: () => t("toggle", { panel: t("chat") }),
      keys: "Mod+Alt+B",
      when,
      run: () => togglePanel("chat"),
    },
    { id: "view.zoomIn", title: () => t("zoomIn"), keys: "Mod+=", run: zoom(10) },
    { id: "view.zoomOut", title: () => t("zoomOut"), keys: "Mod+-", run: zoom(-10) },
    { id: "view.zoomReset", title: () => t("zoomReset"), keys: "Mod+0", run: zoom(0) },
    { id: "view.larger", title: () => t("largerText"), keys: "Mod+Alt+=", run: resizeCode(1) },
    { id: "view.smaller", title: () => t("smallerText"), keys: "Mod+Alt+-", run: resizeCode(-1) },
    { id: "view.theme", title: () => t("switchTheme"), run: switchTheme },
    { id: "settings.open", title: () => t("openSettings"), keys: "Mod+,", run: () => request("openSettings", {}) },
    {
      id: "settings.shortcuts",
      title: () => t("openShortcuts"),
      run: () => request("openSettings", { page: "shortcuts" }),
    },
    { id: "window.quit", title: () => t("quit"), keys: "Mod+Q", run: quit },
  ]);
}
