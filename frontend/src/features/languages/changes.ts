import { runCommand } from "../../shell/commands";
import { useDocuments } from "../../shell/documents";
import { pick } from "../../shell/picker";
import { toast, toastError } from "../../ui";
import type { editor, IPosition } from "../../ui/monaco";
import { isAbsolute } from "../../ui/paths";
import { t } from "./messages";
import { apply, ask, at, type TextEdit } from "./protocol";

/** Each file of a rename gets a tab. */
const mostFiles = 200;

interface WorkspaceEdit {
  changes?: Record<string, TextEdit[]>;
  documentChanges?: { textDocument?: { uri: string }; edits?: TextEdit[] }[];
}

/** Returns a function that throws if any text that is open now has changed by then. */
function guardTexts(): () => void {
  const versions = [...useDocuments.getState().open.values()].map((model) => [model, model.getVersionId()] as const);
  return () => {
    if (versions.some(([model, version]) => model.isDisposed() || model.getVersionId() !== version))
      throw new Error(t("textChanged"));
  };
}

export async function format(path: string, model: editor.ITextModel): Promise<void> {
  const unchanged = guardTexts();
  const { tabSize, insertSpaces } = model.getOptions();
  const edits = await ask<TextEdit[]>(path, "textDocument/formatting", { options: { tabSize, insertSpaces } });
  unchanged();
  if (edits?.length) apply(model, edits);
}

/** Changes every file or none, and only in the editor: the person saves. */
async function rename(path: string, position: IPosition, newName: string): Promise<void> {
  const unchanged = guardTexts();
  const answer = await ask<WorkspaceEdit>(path, "textDocument/rename", { ...at(position), newName });
  const files = new Map(Object.entries(answer?.changes ?? {}));
  for (const { textDocument, edits } of answer?.documentChanges ?? []) {
    if (!textDocument || !edits) throw new Error(t("renameMoves"));
    files.set(textDocument.uri, [...(files.get(textDocument.uri) ?? []), ...edits]);
  }
  if (files.size === 0) throw new Error(t("nothingToRename"));
  if (files.size > mostFiles)
    throw new Error(t("renameTooMany", { count: String(files.size), most: String(mostFiles) }));
  const loaded: [editor.ITextModel, TextEdit[]][] = [];
  for (const [file, edits] of files) {
    const known = useDocuments.getState().open.get(file);
    const model = isAbsolute(file) ? undefined : (known ?? (await useDocuments.getState().load(file)));
    if (!model) throw new Error(t("renameOutside", { path: file }));
    loaded.push([model, edits]);
  }
  unchanged();
  for (const [model, edits] of loaded) apply(model, edits);
  if (files.size === 1) return;
  const action = { label: t("saveAll"), run: () => runCommand("editor.saveAll") };
  toast(t("renamed", { count: String(files.size) }), { tone: "success", action });
}

export function askForName(path: string, position: IPosition, model: editor.ITextModel): void {
  const from = model.getWordAtPosition(position)?.word;
  if (!from) throw new Error(t("nothingToRename"));
  const choices = async (typed: string) => {
    const to = typed.trim() || from;
    const run = () => to !== from && rename(path, position, to).catch(toastError);
    return [{ key: "rename", label: t("renameTo", { from, to }), run }];
  };
  pick({ hint: t("newName"), initial: from, selected: true, choices });
}
