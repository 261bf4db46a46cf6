import type { Draft } from "../../bridge/workbench";
import type { Intents } from "../../shell/intents";
import { relativePath } from "../../shell/workbench";
import { choose } from "../../ui";
import { baseName } from "../../ui/paths";
import { t } from "./messages";
import { OpenFile } from "./OpenFile";
import {
  activate,
  type FileTab,
  fileTab,
  fileTabs,
  type Mode,
  patchTab,
  previewKind,
  putTab,
  removeTab,
  type Tab,
} from "./tabs";

export function newFileTab(
  path: string,
  mode: Mode = previewKind(path) === "svg" ? "preview" : "edit",
  draft?: Draft,
): FileTab {
  const file = new OpenFile(path, { get: fileTab, patch: patchTab }, draft);
  return { id: file.id, file, path, mode, dirty: draft !== undefined };
}

export function openFile({ path: given, ...target }: Intents["openFile"]): void {
  const path = relativePath(given);
  const tab = fileTabs().find((other) => other.path === path) ?? newFileTab(path);
  putTab(tab);
  if (target.line && tab.mode === "preview") patchTab(tab.id, { mode: "edit" });
  activate(tab.id, target);
}

/** The paths of closed tabs, the latest last. */
export const closedPaths: string[] = [];

/** Closes tabs in turn, asking about each with unsaved edits. Cancel leaves the rest open. */
export async function closeTabs(tabs: Tab[]): Promise<void> {
  for (const tab of tabs) {
    if (tab.file && tab.dirty) {
      activate(tab.id);
      const choices = [
        { value: "discard", label: t("discard") },
        { value: "save", label: t("save") },
      ];
      const answer = await choose({
        title: t("closeTitle", { name: baseName(tab.path) }),
        message: t("closeMessage"),
        choices,
      });
      if (!answer || (answer === "save" && !(await tab.file.save()))) return;
    }
    removeTab(tab.id);
    if (!tab.file) continue;
    closedPaths.push(tab.path);
    await tab.file.close();
  }
}
