import { FolderOpen } from "lucide-react";
import { type DragEvent, type KeyboardEvent, type MouseEvent, useEffect, useMemo, useRef, useState } from "react";
import { commandItem, runCommand } from "../../shell/commands";
import { request, useAgentChanges, useGitChanges } from "../../shell/intents";
import { Button, ContextMenu, Empty, ErrorState, Loading, type MenuItem, toastError } from "../../ui";
import { dirName, isWithin } from "../../ui/paths";
import { isMac } from "../../ui/system";
import { useRows } from "../../ui/useRows";
import { t } from "./messages";
import { transfer } from "./operations";
import { extendTo, toggle } from "./picking";
import { ancestors, flatten, type TreeRow } from "./rows";
import { TreeItem, treeRowHeight } from "./TreeItem";
import { collapse, expand, folderAt, refresh, select, selection, useExplorer } from "./tree";
import { useFocusRequest } from "./useFocusRequest";

/** The path of the row under an event; "" for the empty space, which stands for the root. */
const pathAt = (event: MouseEvent) => (event.target as Element).closest<HTMLElement>("[data-path]")?.dataset.path ?? "";

function menu(): MenuItem[] {
  const item = (name: Parameters<typeof t>[0]) => commandItem(`explorer.${name}`, t(name), name === "delete");
  const entry = useExplorer.getState().selected !== "";
  return [
    item("newFile"),
    item("newFolder"),
    "separator",
    entry && item("addToChat"),
    item("openInTerminal"),
    item("reveal"),
    item("folderSize"),
    "separator",
    entry && item("cut"),
    entry && item("copy"),
    item("paste"),
    entry && item("duplicate"),
    "separator",
    item("copyPath"),
    entry && item("copyRelativePath"),
    "separator",
    ...(entry ? [item("rename"), item("delete")] : [item("refresh"), item("recentlyDeleted")]),
  ];
}

function activate(row: TreeRow, keepFocus: boolean) {
  select(row.path);
  if (!row.isDir) request("openFile", { path: row.path, keepFocus });
  else if (useExplorer.getState().expanded.has(row.path)) collapse(row.path);
  else expand(row.path);
}

function click(row: TreeRow, event: MouseEvent) {
  if (event.shiftKey) extendTo(row.path);
  else if (isMac ? event.metaKey : event.ctrlKey) toggle(row.path);
  else activate(row, event.detail < 2);
}

/** Selects the entry that a menu or a drag starts on. The other picked entries stay if it is one of them. */
function takeHold(path: string) {
  const { picked } = useExplorer.getState();
  select(path, picked.has(path) ? picked : []);
}

function useDragging() {
  const dragged = useRef<string[]>([]);
  const [target, setTarget] = useState<string>();
  const end = () => {
    dragged.current = [];
    setTarget(undefined);
  };
  const handlers = {
    onDragStart(event: DragEvent) {
      takeHold(pathAt(event));
      dragged.current = selection();
      event.dataTransfer.setData("application/x-loopagent-path", dragged.current.join("\n"));
    },
    onDragOver(event: DragEvent) {
      const dir = folderAt(pathAt(event));
      const allowed = dragged.current.length > 0 && !dragged.current.some((path) => isWithin(dir, path));
      if (allowed) event.preventDefault();
      setTarget(allowed ? dir : undefined);
    },
    onDrop(event: DragEvent) {
      event.preventDefault();
      transfer(dragged.current, folderAt(pathAt(event)), event.ctrlKey || event.altKey).catch(toastError);
      end();
    },
    onDragEnd: end,
  };
  return { target, handlers };
}

export function FileTree() {
  const { listings, expanded, selected, picked, naming, clipboard } = useExplorer();
  const changes = useAgentChanges((state) => state.changes);
  const changedFolders = useMemo(() => new Set([...changes.keys()].flatMap(ancestors)), [changes]);
  const inGit = useGitChanges((state) => state.changes);
  const foldersInGit = useMemo(() => new Set([...inGit.keys()].flatMap(ancestors)), [inGit]);
  const rows = useMemo(() => flatten(listings, expanded, naming), [listings, expanded, naming]);
  const at = useMemo(
    () => rows.findIndex((row) => (naming && naming.kind !== "rename" ? row.placeholder : row.path === selected)),
    [rows, selected, naming],
  );
  const { list, scroller, rowHeight } = useRows(rows.length, treeRowHeight, { paddingStart: 4, paddingEnd: 46 });
  const dragging = useDragging();
  const typed = useRef({ text: "", at: 0 });
  useFocusRequest(scroller);

  // A field that has lost its row must not come back with it, and take the keys.
  const orphaned =
    naming !== undefined &&
    !rows.some((row) => (naming.kind === "rename" ? row.path === naming.path : row.placeholder));
  useEffect(() => {
    if (orphaned) useExplorer.setState({ naming: undefined, wantsFocus: document.activeElement === document.body });
  }, [orphaned]);

  // Scroll when another row is chosen, but not when rows come and go above it.
  const shown = useRef("");
  useEffect(() => {
    const key = `${rows[at]?.path}${naming?.kind}`;
    if (at >= 0 && shown.current !== key) list.scrollToIndex(at);
    shown.current = key;
  }, [at, rows, naming, list]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey) return;
    const row = rows[at];
    const go = (index: number) =>
      (event.shiftKey ? extendTo : select)(rows[Math.min(Math.max(index, 0), rows.length - 1)]?.path ?? "");
    const page = Math.floor(event.currentTarget.clientHeight / rowHeight) - 1;
    const jump = () => {
      const text = (event.timeStamp - typed.current.at < 700 ? typed.current.text : "") + event.key.toLowerCase();
      typed.current = { text, at: event.timeStamp };
      const fits = (other: TreeRow) => other.name.toLowerCase().startsWith(text);
      const found = rows.slice(Math.max(at + (text.length === 1 ? 1 : 0), 0)).find(fits) ?? rows.find(fits);
      if (found) select(found.path);
    };
    const actions: Record<string, () => unknown> = {
      ArrowDown: () => go(at + 1),
      ArrowUp: () => go(at - 1),
      PageDown: () => go(at + page),
      PageUp: () => go(at - page),
      Home: () => go(0),
      End: () => go(rows.length),
      ArrowRight: () => row?.isDir && (expanded.has(row.path) ? go(at + 1) : expand(row.path)),
      ArrowLeft: () =>
        row && (row.isDir && expanded.has(row.path) ? collapse(row.path) : select(dirName(row.path) || row.path)),
      Enter: () => row && activate(row, false),
      " ": () => row && activate(row, true),
      Escape: () => useExplorer.setState({ selected: "", picked: new Set(), clipboard: undefined }),
    };
    const action = actions[event.key] ?? (event.key.length === 1 ? jump : undefined);
    if (action) event.preventDefault();
    action?.();
  };

  const root = listings.get("");
  const visible = list.getVirtualItems();
  return (
    <ContextMenu items={menu}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it is the tree whenever it has rows */}
      {/* biome-ignore lint/a11y/useAriaPropsSupportedByRole: as above */}
      <div
        ref={scroller}
        className="tree"
        role={rows.length > 0 ? "tree" : "group"}
        tabIndex={0}
        aria-multiselectable={rows.length > 0 || undefined}
        aria-label={t("files")}
        aria-activedescendant={visible.some(({ index }) => index === at) ? `tree-row-${at}` : undefined}
        data-scope="explorer"
        data-drop={dragging.target === "" || undefined}
        onKeyDown={onKeyDown}
        onContextMenu={(event) => event.button === 2 && takeHold(pathAt(event))}
        onClick={(event) => event.target === event.currentTarget && select("")}
        {...dragging.handlers}
      >
        {!root && <Loading />}
        {root?.error && <ErrorState title={t("cannotList")} error={root.error} onRetry={() => refresh("")} />}
        {root && !root.error && rows.length === 0 && (
          <Empty icon={FolderOpen} title={t("emptyFolder")} hint={t("emptyFolderHint")}>
            <Button onClick={() => runCommand("explorer.newFile")}>{t("newFile")}</Button>
          </Empty>
        )}
        <div style={{ height: list.getTotalSize() }} className="virtual" role="presentation">
          {visible.map(({ index, start }) => {
            const row = rows[index] as TreeRow;
            return (
              <TreeItem
                key={row.path}
                id={`tree-row-${index}`}
                row={row}
                top={start}
                height={rowHeight}
                open={expanded.has(row.path)}
                selected={index === at || picked.has(row.path)}
                naming={row.placeholder || (naming?.kind === "rename" && naming.path === row.path) ? naming : undefined}
                cut={clipboard?.cut === true && clipboard.paths.includes(row.path)}
                dropping={!!dragging.target && isWithin(row.path, dragging.target)}
                change={changes.get(row.path) ?? (changedFolders.has(row.path) ? "inside" : undefined)}
                git={inGit.get(row.path)?.mark ?? (foldersInGit.has(row.path) ? "inside" : undefined)}
                error={expanded.has(row.path) ? listings.get(row.path)?.error : undefined}
                onClick={click}
              />
            );
          })}
        </div>
      </div>
    </ContextMenu>
  );
}
