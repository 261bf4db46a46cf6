import { create } from "zustand";
import { Files } from "../../bridge/files";
import { watch } from "../../shell/watch";
import { loadView, saveView } from "../../shell/workbench";
import { errorText } from "../../ui";
import { baseName, dirName, isAbsolute } from "../../ui/paths";
import { ancestors, type Listing, type Naming } from "./rows";

interface Explorer {
  view: "files" | "search" | "git";
  /** Set until the current view has taken the focus. */
  wantsFocus: boolean;
  listings: ReadonlyMap<string, Listing>;
  expanded: ReadonlySet<string>;
  /** "" is the root. */
  selected: string;
  /** The entries picked with Ctrl or Shift, `selected` among them. Empty while only that one is. */
  picked: ReadonlySet<string>;
  naming?: Naming;
  clipboard?: { paths: string[]; cut: boolean };
  dialog?: { kind: "trash" } | { kind: "size"; path: string };
}

export const useExplorer = create<Explorer>(() => ({
  view: "files",
  wantsFocus: false,
  listings: new Map(),
  expanded: new Set(),
  selected: "",
  picked: new Set(),
}));

const { getState, setState } = useExplorer;
const turns = new Map<string, number>();

export const select = (selected: string, picked: Iterable<string> = []) =>
  setState({ selected, picked: new Set(picked) });

/** The entries that a command acts on. One inside a picked folder goes with that folder. */
export function selection(): string[] {
  const { selected, picked } = getState();
  if (picked.size === 0) return selected ? [selected] : [];
  return [...picked].filter((path) => !ancestors(path).some((above) => picked.has(above)));
}

export async function refresh(dir: string): Promise<void> {
  const turn = (turns.get(dir) ?? 0) + 1;
  turns.set(dir, turn);
  const listing = await Files.List(dir).then(
    (items): Listing => ({ items }),
    (error): Listing => ({ items: [], error: errorText(error) }),
  );
  if (turns.get(dir) === turn) setState(({ listings }) => ({ listings: new Map(listings).set(dir, listing) }));
}

function visibleFolders(): string[] {
  const { expanded } = getState();
  return ["", ...[...expanded].filter((dir) => ancestors(dir).every((above) => expanded.has(above)))];
}

export const refreshAll = () => Promise.all(visibleFolders().map(refresh));

let followed = new Set<string>();

/** Watches the folders on show, and lists those that were not. */
async function follow(): Promise<void> {
  const folders = visibleFolders();
  const added = folders.filter((dir) => !followed.has(dir));
  followed = new Set(folders);
  await watch(folders, refresh);
  await Promise.all(added.map(refresh));
}

export function setExpanded(dirs: Iterable<string>): Promise<void> {
  const expanded = new Set(dirs);
  expanded.delete("");
  setState({ expanded, picked: new Set() }); // a pick that is out of sight would be deleted unawares
  saveView("explorer", { expanded: [...expanded].slice(-200) });
  return follow();
}

export const expand = (dir: string) => setExpanded([...getState().expanded, ...ancestors(dir), dir]);

export const collapse = (dir: string) => setExpanded([...getState().expanded].filter((other) => other !== dir));

export const restoreTree = () => setExpanded(loadView("explorer", { expanded: [] as string[] }).expanded);

/** Opens the folders above a path, and selects it. */
export async function reveal(path: string): Promise<void> {
  if (isAbsolute(path)) return;
  select(path);
  await expand(dirName(path));
}

export function isFolder(path: string): boolean {
  return (
    path === "" ||
    !!getState()
      .listings.get(dirName(path))
      ?.items.find((item) => item.name === baseName(path))?.isDir
  );
}

/** The folder that something put at `path` goes into. */
export const folderAt = (path: string) => (isFolder(path) ? path : dirName(path));
