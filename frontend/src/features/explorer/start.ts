import { Files } from "../../bridge/files";
import { type Command, registerCommands } from "../../shell/commands";
import { editorSelection, handle, request, useActiveFile } from "../../shell/intents";
import { showPanel } from "../../shell/panels";
import { absolutePath } from "../../shell/workbench";
import { copyText } from "../../ui";
import { isMac } from "../../ui/system";
import { t } from "./messages";
import type { en } from "./messages/en";
import { paste, remove, startNaming, transfer } from "./operations";
import { canReplace, replaceAll, undoReplace } from "./replace";
import { setSearch, useSearch } from "./search";
import { folderAt, isFolder, refreshAll, restoreTree, reveal, selection, setExpanded, useExplorer } from "./tree";

const { getState, setState } = useExplorer;

function focusView(view: "files" | "search") {
  showPanel("explorer");
  setState({ view, wantsFocus: true });
}

function searchFiles() {
  const text = editorSelection()?.text;
  if (text && !text.includes("\n")) setSearch({ pattern: text, regexp: false });
  focusView("search");
}

function replaceInFiles() {
  useSearch.setState({ replacing: true });
  searchFiles();
}

/** A command on the selected entry, or on the root if none is. */
function onSelected(name: keyof typeof en, keys: string | undefined, run: (path: string) => unknown): Command {
  return {
    id: `explorer.${name}`,
    title: () => t("command", { name: t(name) }),
    keys,
    scope: "explorer",
    run: () => run(getState().selected),
  };
}

const onEntry: typeof onSelected = (...args) => ({ ...onSelected(...args), when: () => getState().selected !== "" });

export function startExplorer(): void {
  restoreTree();
  handle("revealInExplorer", ({ path }) => {
    focusView("files");
    reveal(path);
  });
  handle("openGit", () => {
    showPanel("explorer");
    setState({ view: "git" });
  });
  useActiveFile.subscribe(({ file }, before) => file && file.path !== before.file?.path && reveal(file.path));
  registerCommands([
    { id: "explorer.focus", title: () => t("focusFiles"), keys: "Mod+Shift+E", run: () => focusView("files") },
    { id: "explorer.search", title: () => t("searchFiles"), keys: "Mod+Shift+F", run: searchFiles },
    { id: "explorer.replace", title: () => t("replaceFiles"), keys: "Mod+Shift+H", run: replaceInFiles },
    {
      id: "explorer.replaceAll",
      title: () => t("command", { name: t("replaceAll") }),
      keys: "Mod+Alt+Enter",
      when: () => getState().view === "search" && canReplace(),
      run: replaceAll,
    },
    {
      id: "explorer.undoReplace",
      title: () => t("undoReplace"),
      when: () => !!useSearch.getState().replaced,
      run: undoReplace,
    },
    { ...onSelected("newFile", "Mod+N", () => startNaming("file")), scope: undefined },
    { ...onSelected("newFolder", "Mod+Shift+N", () => startNaming("folder")), scope: undefined },
    onEntry("rename", "F2", () => startNaming("rename")),
    onEntry("delete", isMac ? "Mod+Backspace" : "Delete", () => remove(selection())),
    onEntry("cut", "Mod+X", () => setState({ clipboard: { paths: selection(), cut: true } })),
    onEntry("copy", "Mod+C", () => setState({ clipboard: { paths: selection(), cut: false } })),
    { ...onSelected("paste", "Mod+V", paste), when: () => !!getState().clipboard },
    onEntry("duplicate", "Mod+D", () => transfer(selection(), undefined, true)),
    onSelected("copyPath", "Mod+Alt+C", () => copyText(selection().map(absolutePath).join("\n") || absolutePath(""))),
    onEntry("copyRelativePath", "Mod+Shift+C", () => copyText(selection().join("\n"))),
    onSelected("reveal", "Mod+Alt+R", Files.Reveal),
    onSelected("openInTerminal", undefined, (path) => request("openTerminal", { dir: folderAt(path) })),
    onEntry("addToChat", undefined, () => {
      for (const path of selection()) request("addToChat", { path, isDir: isFolder(path) });
    }),
    onSelected("folderSize", "Alt+Enter", (path) => setState({ dialog: { kind: "size", path: folderAt(path) } })),
    onSelected("recentlyDeleted", undefined, () => setState({ dialog: { kind: "trash" } })),
    onSelected("collapseAll", undefined, () => setExpanded([])),
    onSelected("refresh", undefined, refreshAll),
  ]);
}
