import { registerCommands } from "../../shell/commands";
import { editorSelection, request, useActiveFile } from "../../shell/intents";
import { setWindowPreferences } from "../../shell/preferences";
import { closedPaths, closeTabs, openFile, saveAll } from "./actions";
import { pickEncoding, pickLineEnding } from "./format";
import { t } from "./messages";
import {
  activate,
  closeSide,
  cycleTabs,
  type FileTab,
  frontTab,
  moveTab,
  openBeside,
  patchTab,
  previewKind,
  switchSide,
  useTabs,
} from "./tabs";

const onText = (run: (tab: FileTab) => unknown) => ({
  when: () => !!useActiveFile.getState().file?.text,
  run: () => {
    const tab = frontTab();
    return tab?.file && run(tab);
  },
});

function toggleSides(): void {
  const { split, recent } = useTabs.getState();
  if (split) closeSide(split.side === 0 ? 1 : 0);
  else openBeside(recent[0] ?? "");
}

export function registerEditorCommands(): void {
  const all = () => useTabs.getState().tabs;
  const position = () => all().findIndex(({ id }) => id === frontTab()?.id);
  const when = () => frontTab() !== undefined;
  const shift = (step: number) => () => moveTab(frontTab()?.id ?? "", position() + step);
  const cycleMode = () => {
    const tab = frontTab();
    if (!tab?.file) return;
    patchTab(tab.id, { mode: ({ edit: "split", split: "preview", preview: "edit" } as const)[tab.mode] });
    activate(tab.id);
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
    { id: "editor.beside", title: () => t("commandBeside"), keys: "Mod+\\", when, run: toggleSides },
    {
      id: "editor.otherSide",
      title: () => t("commandOtherSide"),
      keys: "Mod+2",
      when: () => !!useTabs.getState().split,
      run: () => switchSide({}),
    },
    { id: "editor.encoding", title: () => t("commandEncoding"), ...onText(pickEncoding) },
    { id: "editor.lineEnding", title: () => t("commandLineEnding"), ...onText(pickLineEnding) },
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
