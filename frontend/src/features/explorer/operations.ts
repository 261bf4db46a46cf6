import { Files } from "../../bridge/files";
import { request } from "../../shell/intents";
import { showPanel } from "../../shell/panels";
import { choose, confirm, toast, toastError } from "../../ui";
import { baseName, dirName, isWithin, joinPath } from "../../ui/paths";
import { t } from "./messages";
import type { Naming } from "./rows";
import { expand, folderAt, refresh, reveal, select, setExpanded, useExplorer } from "./tree";

const { getState, setState } = useExplorer;

async function showResult(path: string): Promise<void> {
  await Promise.all([refresh(dirName(path)), reveal(path)]);
}

/** The nearest folder at or above `path` that is still there. */
async function existingFolder(path: string): Promise<string> {
  await refresh(path);
  return path && getState().listings.get(path)?.error ? existingFolder(dirName(path)) : path;
}

export async function startNaming(kind: Naming["kind"]): Promise<void> {
  const { selected } = getState();
  const path = kind === "rename" ? selected : await existingFolder(folderAt(selected));
  showPanel("explorer");
  await expand(kind === "rename" ? dirName(path) : path);
  setState({ view: "files", naming: { kind, path } });
}

/** Creates or renames. It throws if the name is refused, so that the field can stay. */
export async function finishNaming({ kind, path }: Naming, name: string, keepFocus: boolean): Promise<void> {
  if (kind === "rename") return move(path, joinPath(dirName(path), name));
  const created = joinPath(path, name.replace(/\/+$/, ""));
  const folder = kind === "folder" || name.endsWith("/");
  await Files.Create(created, folder);
  await Promise.all([refresh(path), showResult(created)]);
  if (!folder) request("openFile", { path: created, keepFocus });
}

async function move(from: string, to: string): Promise<void> {
  if (from === to) return;
  await Files.Move(from, to);
  request("pathMoved", { from, to });
  setExpanded([...getState().expanded].map((dir) => (isWithin(dir, from) ? to + dir.slice(from.length) : dir)));
  await Promise.all([refresh(dirName(from)), showResult(to)]);
}

/** Asks what to do if `target` is taken. It returns no `to` for Skip, and nothing for Cancel. */
async function makeWay(path: string, target: string): Promise<{ to?: string } | undefined> {
  const free = path === target ? target : await Files.FreeName(target);
  if (free === target) return { to: target };
  const answer = await choose({
    title: t("takenTitle", { name: baseName(target) }),
    message: t("takenMessage", { free: baseName(free) }),
    choices: [
      ...(isWithin(path, target) ? [] : [{ value: "replace", label: t("replace") }]),
      { value: "skip", label: t("skip") },
      { value: "both", label: t("keepBoth") },
    ],
  });
  if (answer === "replace") {
    await Files.Delete(target);
    request("pathDeleted", { path: target });
  }
  return answer ? { to: { replace: target, both: free }[answer] } : undefined;
}

/** Moves or copies entries into the folder `dir`, or else beside themselves, and returns those that were left. */
export async function transfer(paths: string[], dir: string | undefined, copy: boolean): Promise<string[]> {
  const left = new Set(paths);
  for (const path of paths) {
    const target = joinPath(dir ?? dirName(path), baseName(path));
    try {
      const way = copy ? { to: target } : await makeWay(path, target);
      if (!way) break;
      if (!way.to) continue;
      await (copy ? showResult(await Files.Copy(path, way.to)) : move(path, way.to));
      left.delete(path);
    } catch (error) {
      toastError(error);
    }
  }
  return [...left];
}

export async function paste(): Promise<void> {
  const { clipboard, selected } = getState();
  if (!clipboard) return;
  const dir = clipboard.paths.includes(selected) ? dirName(selected) : folderAt(selected);
  const paths = await transfer(clipboard.paths, dir, !clipboard.cut);
  if (clipboard.cut) setState({ clipboard: paths.length > 0 ? { paths, cut: true } : undefined });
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
