import { Folder } from "lucide-react";
import { Files } from "../bridge/files";
import { isEnabled, runCommand, useCommands } from "../shell/commands";
import { request, useActiveFile } from "../shell/intents";
import { type Choice, holdsAll, pick } from "../shell/picker";
import { Shortcut } from "../shell/Shortcut";
import { homePath, workbench } from "../shell/workbench";
import { FileIcon } from "../ui";
import { baseName, dirName } from "../ui/paths";
import { openWorkspace } from "./lifecycle";
import { t } from "./messages";
import { type PaletteQuery, parseQuery } from "./paletteQuery";

async function choicesFor({ kind, text, line, column }: PaletteQuery): Promise<Choice[]> {
  if (kind === "command") {
    return useCommands
      .getState()
      .commands.filter((command) => isEnabled(command) && holdsAll(`${command.title()} ${command.id}`, text))
      .map(({ id, title }) => ({ key: id, label: title(), end: <Shortcut command={id} />, run: () => runCommand(id) }))
      .sort((a, b) => Number(holdsAll(b.label, text)) - Number(holdsAll(a.label, text)));
  }
  if (kind === "recent" || !workbench.root) {
    return workbench.recent
      .filter((root) => root !== workbench.root && holdsAll(root, text))
      .map((root) => ({
        icon: <Folder size={14} />,
        key: root,
        label: baseName(root),
        detail: homePath(root),
        run: () => openWorkspace(root),
      }));
  }
  const active = useActiveFile.getState().file;
  const paths = line && !text && active ? [active.path] : (await Files.Find(text, false, 60)).map(({ path }) => path);
  return paths.map((path) => ({
    icon: <FileIcon path={path} />,
    key: path,
    label: baseName(path),
    detail: dirName(path),
    run: () => request("openFile", { path, line, column }),
  }));
}

/** Offers files, and after ">" the commands. */
export const quickOpen = (initial: string) =>
  pick({ initial, hint: t("paletteHint"), choices: (query) => choicesFor(parseQuery(query)) });
