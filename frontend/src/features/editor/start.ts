import type { Draft } from "../../bridge/workbench";
import { handle, useActiveFile } from "../../shell/intents";
import { watch } from "../../shell/watch";
import { beforeLeaving } from "../../shell/workbench";
import { toastError } from "../../ui";
import { isWithin } from "../../ui/paths";
import { closeTabs, followMove, newFileTab, openFile } from "./actions";
import { registerEditorCommands } from "./commands";
import { shareDocuments } from "./documents";
import type { OpenFile } from "./OpenFile";
import { loadTabs, saveTabs } from "./savedTabs";
import { activate, fileTabs, frontTab, otherTab, putTab, removeTab, useTabs } from "./tabs";

function restoreTabs(drafts: Draft[]): void {
  const saved = loadTabs();
  const paths = new Set([...saved.tabs, ...drafts].map(({ path }) => path));
  const tabs = [...paths].map((path) => {
    const { mode, format, view = null } = saved.tabs.find((tab) => tab.path === path) ?? {};
    const tab = newFileTab(
      path,
      mode,
      drafts.find((draft) => draft.path === path),
    );
    Object.assign(tab.file, { viewState: view }, format && { format });
    return tab;
  });
  const front = tabs.find(({ path }) => path === saved.front) ?? tabs[0];
  const other = tabs.find(({ path }) => path === saved.split?.other);
  useTabs.subscribe(followTabs);
  useTabs.setState({
    tabs,
    recent: front ? [front.id] : [],
    split: other && saved.split && { side: saved.split.side, other: other.id },
  });
}

const reload = (path: string) =>
  fileTabs()
    .find((tab) => tab.path === path && tab.file.wanted)
    ?.file.sync();

let watched = "";
let watching: Promise<unknown> = Promise.resolve();
let shown: (OpenFile | undefined)[] = [];

/** Keeps the saved view, the watched files and the active file in step with the tabs, and loads a tab as it is shown. */
function followTabs(): void {
  const files = fileTabs();
  const front = frontTab();
  saveTabs();
  const paths = files.map(({ path }) => path);
  if (watched !== paths.join("\0")) {
    watched = paths.join("\0");
    watching = watch(paths, reload).catch(toastError);
  }
  if (useActiveFile.getState().file?.path !== front?.file?.path)
    useActiveFile.setState({ file: front?.file && { path: front.path } });
  const before = shown;
  shown = [front?.file, otherTab()?.file];
  for (const file of new Set(shown)) if (file && !before.includes(file)) watching.then(() => file.sync());
}

export function startEditor(drafts: Draft[]): void {
  registerEditorCommands();
  handle("openFile", openFile);
  handle("openTab", (tab) => {
    putTab(tab);
    activate(tab.id);
  });
  handle("closeTab", ({ id }) => removeTab(id));
  handle("pathMoved", (move) => followMove(move).catch(toastError));
  handle("pathDeleted", ({ path }) => closeTabs(fileTabs().filter((tab) => isWithin(tab.path, path) && !tab.dirty)));
  beforeLeaving(async () => saveTabs());
  beforeLeaving(() => Promise.all(fileTabs().map(({ file }) => file.flushDraft())));
  shareDocuments();
  restoreTabs(drafts);
}
