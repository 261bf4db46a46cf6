import type { Draft } from "../../bridge/workbench";
import type { Intents } from "../../shell/intents";
import { relativePath } from "../../shell/workbench";
import { choose, toast, toastError } from "../../ui";
import { baseName, isWithin } from "../../ui/paths";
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

/** Saves each file that can be, and says why any other was not. */
export async function saveAll(): Promise<void> {
  for (const tab of fileTabs()) if (tab.dirty) await tab.file.save().catch(toastError);
}

/** Frees the path of a tab whose own file is gone. Unsaved text stays, under another name. */
async function vacate(tab: FileTab): Promise<void> {
  if (!tab.dirty) return closeTabs([tab]);
  const { path } = tab;
  let kept = path;
  while (fileTabs().some((other) => other.path === kept)) kept = kept.replace(/(\.[^./]+)?$/, " (unsaved)$1");
  await tab.file.moveTo(kept);
  toast(t("setAside", { name: baseName(path), kept: baseName(kept) }));
}

export async function followMove({ from, to }: Intents["pathMoved"]): Promise<void> {
  const follow = async ({ file, path }: FileTab) => {
    const target = to + path.slice(from.length);
    const there = fileTabs().find((other) => other.path === target);
    if (there) await vacate(there);
    await file.moveTo(target);
  };
  await Promise.all(
    fileTabs()
      .filter(({ path }) => isWithin(path, from))
      .map(follow),
  );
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
