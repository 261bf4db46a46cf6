import { Workbench } from "../../bridge/workbench";
import { commandItem, offeredItem } from "../../shell/commands";
import { type MenuItem, toastError } from "../../ui";
import type { editor } from "../../ui/monaco";
import { t } from "./messages";

/** The editor's context menu. It reaches the clipboard through Go, which needs no leave from the webview. */
export function editorMenu(view: editor.ICodeEditor): MenuItem[] {
  const selected = (view.getSelections() ?? [])
    .map((range) => view.getModel()?.getValueInRange(range))
    .filter(Boolean)
    .join("\n");
  const item = (
    label: Parameters<typeof t>[0],
    run: () => Promise<unknown> | undefined,
    disabled = false,
  ): MenuItem => ({
    label: t(label),
    disabled,
    run: () => {
      view.focus();
      run()?.catch(toastError);
    },
  });
  const action = (id: string) => () => view.getAction(id)?.run();
  return [
    commandItem("editor.addToChat", t("addToChat")),
    "separator",
    ...["definition", "references", "rename", "format"].map((name) => offeredItem(`language.${name}`)),
    offeredItem("language.format") && "separator",
    item("cut", () => Workbench.SetClipboard(selected).then(() => view.trigger("menu", "cut", null)), !selected),
    item("copy", () => Workbench.SetClipboard(selected), !selected),
    item("paste", () => Workbench.Clipboard().then((text) => view.trigger("menu", "paste", { text }))),
    "separator",
    item("find", action("actions.find")),
    item("replace", action("editor.action.startFindReplaceAction")),
    item("changeAll", action("editor.action.changeAll")),
    item("toggleComment", action("editor.action.commentLine")),
  ];
}
