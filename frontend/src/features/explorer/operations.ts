import { Files } from "../../bridge/files";
import { request } from "../../shell/intents";
import { showPanel } from "../../shell/panels";
import { confirm, toast, toastError } from "../../ui";
import { baseName, dirName, isWithin, joinPath } from "../../ui/paths";
import { t } from "./messages";
import type { Naming } from "./rows";
import { expand, folderAt, refresh, reveal, select, setExpanded, useExplorer } from "./tree";

const { getState, setState } = useExplorer;

async function showResult(path: string): Promise<void> {
  await Promise.all([refresh(dirName(path)), reveal(path)]);
}

export async function startNaming(kind: Naming["kind"]): Promise<void> {
  const path = kind === "rename" ? getState().selected : folderAt(getState().selected);
  showPanel("explorer");
  if (kind !== "rename") await expand(path);
  setState({ view: "files", naming: { kind, path } });
}

/** Creates or renames. It throws if the name is refused, so that the field can stay. */
export async function finishNaming({ kind, path }: Naming, name: string): Promise<void> {
  if (kind === "rename") return move(path, joinPath(dirName(path), name));
  const created = joinPath(path, name.replace(/\/+$/, ""));
  const folder = kind === "folder" || name.endsWith("/");
  await Files.Create(created, folder);
  await Promise.all([refresh(path), showResult(created)]);
  if (!folder) request("openFile", { path: created });
}

async function move(from: string, to: string): Promise<void> {
  if (from === to) return;
  await Files.Move(from, to);
  request("pathMoved", { from, to });
  setExpanded([...getState().expanded].map((dir) => (isWithin(dir, from) ? to + dir.slice(from.length) : dir)));
  await Promise.all([refresh(dirName(from)), showResult(to)]);
}

/** Moves or copies entries into the folder `dir`, or else beside themselves. It stops at the first that is refused. */
export async function transfer(paths: string[], dir: string | undefined, copy: boolean): Promise<void> {
  for (const path of paths) {
    const target = joinPath(dir ?? dirName(path), baseName(path));
    if (copy) await showResult(await Files.Copy(path, target));
    else await move(path, target);
  }
}

export async function paste(): Promise<void> {
  const { clipboard, selected } = getState();
  if (!clipboard) return;
  await transfer(
    clipboard.paths,
    clipboard.paths.includes(selected) ? dirName(selected) : folderAt(selected),
    !clipboard.cut,
  );
  if (clipboard.cut) setState({ clipboard: undefined });
}

export async function remove(paths: string[]): Promise<void> {
  const name = baseName(paths[0] ?? "");
  const title = paths.length === 1 ? t("deleteTitle", { name }) : t("deleteManyTitle", { n: paths.length });
  if (!(await confirm({ title, message: t("deleteMessage"), action: t("delete"), danger: true }))) return;
  const ids: string[] = [];
  try {
    for (const path of paths) {
      ids.push(await Files.Delete(path));
      request("pathDeleted", { path });
    }
  } finally {
    const undo = { label: t("undo"), run: () => Promise.all(ids.map(restore)) };
    const gone = paths.slice(0, ids.length);
    if (gone.length > 0) {
      select(dirName(gone.at(-1) ?? ""));
      setExpanded([...getState().expanded].filter((dir) => !gone.some((path) => isWithin(dir, path))));
      toast(ids.length === 1 ? t("deleted", { name }) : t("deletedMany", { n: ids.length }), { action: undo });
    }
    await Promise.all([...new Set(paths.map(dirName))].map(refresh));
  }
}

export const restore = (id: string) => Files.Restore(id).then(showResult, toastError);
