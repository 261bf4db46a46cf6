import type { Draft } from "../../bridge/workbench";
import { registerCommands } from "../../shell/commands";
import { editorSelection, handle, request, useActiveFile } from "../../shell/intents";
import { setWindowPreferences } from "../../shell/preferences";
import { watch } from "../../shell/watch";
import { beforeLeaving, loadView, saveView } from "../../shell/workbench";
import { toastError } from "../../ui";
import { isWithin } from "../../ui/paths";
import { closedPaths, closeTabs, newFileTab, openFile } from "./actions";
import { shareDocuments } from "./documents";
import { t } from "./messages";
import {
  activate,
  cycleTabs,
  fileTabs,
  frontTab,
  type Mode,
  moveTab,
  patchTab,
  previewKind,
  putTab,
  removeTab,
  useTabs,
} from "./tabs";

function restoreTabs(drafts: Draft[]): void {
  const saved = loadView("editor", { tabs: [] as { path: string; mode: Mode }[], front: "" });
  const paths = new Set([...saved.tabs, ...drafts].map(({ path }) => path));
  const tabs = [...paths].map((path) =>
    newFileTab(
      path,
      saved.tabs.find((tab) => tab.path === path)?.mode,
      drafts.find((draft) => draft.path === path),
    ),
  );
  const front = tabs.find(({ path }) => path === saved.front) ?? tabs[0];
  useTabs.subscribe(followTabs);
  useTabs.setState({ tabs, recent: front ? [front.id] : [] });
}

const reload = (path: string) =>
  fileTabs()
    .find((tab) => tab.path === path && tab.file.wanted)
    ?.file.sync();

let watched = "";
let watching: Promise<unknown> = Promise.resolve();
let shown: string | undefined;

/** Keeps the saved view, the watched files and the active file in step with the tabs, and loads a tab as it is shown. */
function followTabs(): void {
  const files = fileTabs();
  const front = frontTab();
  saveView("editor", { tabs: files.map(({ path, mode }) => ({ path, mode })), front: front?.file?.path ?? "" });
  const paths = files.map(({ path }) => path);
  if (watched !== paths.join("\0")) {
    watched = paths.join("\0");
    watching = watch(paths, reload).catch(toastError);
  }
  if (useActiveFile.getState().file?.path !== front?.file?.path)
    useActiveFile.setState({ file: front?.file && { path: front.path } });
  if (shown === front?.id) return;
  shown = front?.id;
  watching.then(() => front?.file?.sync());
}

function registerEditorCommands(): void {
  const all = () => useTabs.getState().tabs;
  const position = () => all().findIndex(({ id }) => id === frontTab()?.id);
  const when = () => frontTab() !== undefined;
  const shift = (step: number) => () => moveTab(frontTab()?.id ?? "", position() + step);
  const saveAll = async () => {
    for (const tab of fileTabs()) if (tab.dirty) await tab.file.save();
  };
  const cycleMode = () => {
    const tab = frontTab();
    if (tab?.file)
      patchTab(tab.id, { mode: ({ edit: "split", split: "preview", preview: "edit" } as const)[tab.mode] });
  };
  const addToChat = () => request("addToChat", { path: frontTab()?.file?.path ?? "", selection: editorSelection() });
  registerCommands([
    { id: "editor.save", title: () => t("commandSave"), keys: "Mod+S", when, run: () => frontTab()?.file?.save() },
    { id: "editor.saveAll", title: () => t("commandSaveAll"), keys: "Mod+Alt+S", when, run: saveAll },
    {
      id: "editor.close",
      title: () => t("commandClose"),
      keys: "Mod+W",
      when,
      run: () => closeTabs(all().filter((tab) => tab === frontTab())),
    },
    {
      id: "editor.closeAll",
      title: () => t("commandCloseAll"),
      keys: "Mod+Shift+W",
      when,
      run: () => closeTabs(all()),
    },
    {
      id: "editor.reopen",
      title: () => t("commandReopen"),
      keys: "Mod+Shift+T",
      when: () => closedPaths.length > 0,
      run: () => openFile({ path: closedPaths.pop() ?? "" }),
    },
    { id: "editor.next", title: () => t("commandNext"), keys: "Ctrl+Tab", when, run: () => cycleTabs(1) },
    {
      id: "editor.previous",
      title: () => t("commandPrevious"),
      keys: "Ctrl+Shift+Tab",
      when,
      run: () => cycleTabs(-1),
    },
    { id: "editor.moveLeft", title: () => t("commandMoveLeft"), keys: "Mod+Shift+PageUp", when, run: shift(-1) },
    { id: "editor.moveRight", title: () => t("commandMoveRight"), keys: "Mod+Shift+PageDown", when, run: shift(1) },
    {
      id: "editor.focus",
      title: () => t("commandFocus"),
      keys: "Mod+1",
      when,
      run: () => activate(frontTab()?.id ?? ""),
    },
    {
      id: "editor.preview",
      title: () => t("commandPreview"),
      keys: "Mod+Shift+V",
      when: () => !!previewKind(frontTab()?.file?.path ?? ""),
      run: cycleMode,
    },
    {
      id: "editor.wrap",
      title: () => t("commandWrap"),
      keys: "Alt+Z",
      run: () => setWindowPreferences(({ wordWrap }) => ({ wordWrap: !wordWrap })),
    },
    {
      id: "editor.addToChat",
      title: () => t("commandAddToChat"),
      keys: "Mod+Shift+A",
      when: () => !!frontTab()?.file,
      run: addToChat,
    },
  ]);
}

export function startEditor(drafts: Draft[]): void {
  registerEditorCommands();
  handle("openFile", openFile);
  handle("openTab", (tab) => {
    putTab(tab);
    activate(tab.id);
  });
  handle("closeTab", ({ id }) => removeTab(id));
  handle("pathMoved", ({ from, to }) => {
    for (const { file, path } of fileTabs())
      if (isWithin(path, from)) file.moveTo(to + path.slice(from.length)).catch(toastError);
  });
  handle("pathDeleted", ({ path }) => closeTabs(fileTabs().filter((tab) => isWithin(tab.path, path) && !tab.dirty)));
  beforeLeaving(() => Promise.all(fileTabs().map(({ file }) => file.flushDraft())));
  shareDocuments();
  restoreTabs(drafts);
}
