import { Columns2, Eye, Pencil, SquareSplitHorizontal, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { runCommand, shortcutText } from "../../shell/commands";
import { request } from "../../shell/intents";
import { absolutePath } from "../../shell/workbench";
import { ContextMenu, copyText, FileIcon, IconButton, type MenuItem, toastError } from "../../ui";
import { baseName, dirName } from "../../ui/paths";
import { moveAmongTabs } from "../../ui/Tabs";
import { closeTabs } from "./actions";
import { t } from "./messages";
import { activate, frontTab, moveTab, openBeside, patchTab, previewKind, type Tab, useTabs } from "./tabs";

/** The tab being dragged. WebKitGTK does not hand a drag's own data back to the page. */
let dragged: string | undefined;

const close = (tabs: Tab[]) => closeTabs(tabs).catch(toastError);

function menu(tab: Tab, tabs: Tab[]): MenuItem[] {
  const right = tabs.slice(tabs.indexOf(tab) + 1);
  const path = tab.file?.path;
  return [
    { label: t("close"), hint: shortcutText("editor.close"), run: () => close([tab]) },
    { label: t("closeOthers"), disabled: tabs.length === 1, run: () => close(tabs.filter((other) => other !== tab)) },
    { label: t("closeRight"), disabled: right.length === 0, run: () => close(right) },
    { label: t("closeAll"), hint: shortcutText("editor.closeAll"), run: () => close(tabs) },
    "separator",
    { label: t("openBeside"), disabled: !path && tabs.length === 1, run: () => openBeside(tab.id) },
    !!path && { label: t("copyPath"), run: () => copyText(absolutePath(path)) },
    !!path && { label: t("showInExplorer"), run: () => request("revealInExplorer", { path }) },
    !!path && { label: t("addToChat"), run: () => request("addToChat", { path }) },
  ];
}

function TabLabel({ tab, tabs, front }: { tab: Tab; tabs: Tab[]; front: boolean }) {
  const element = useRef<HTMLButtonElement>(null);
  const beside = useTabs(({ split }) => split?.other === tab.id);
  const [dropping, setDropping] = useState(false);
  useEffect(() => {
    if (front) element.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [front]);
  const name = tab.file ? baseName(tab.path) : tab.title;
  const twin = tab.file && tabs.some((other) => other !== tab && other.file && baseName(other.path) === name);
  return (
    <ContextMenu items={() => menu(tab, tabs)}>
      <button
        ref={element}
        type="button"
        className="editor-tab"
        role="tab"
        aria-selected={front}
        tabIndex={front ? 0 : -1}
        title={tab.file?.path}
        data-dirty={(tab.file && tab.dirty) || undefined}
        data-deleted={(tab.file && tab.deleted) || undefined}
        data-beside={beside || undefined}
        data-drop={dropping || undefined}
        draggable
        onClick={(event) =>
          (event.target as Element).closest(".tab-close")
            ? close([tab])
            : activate(tab.id, { keepFocus: event.detail === 0 })
        }
        onAuxClick={(event) => event.button === 1 && close([tab])}
        onKeyDown={(event) => (event.key === "Delete" ? close([tab]) : moveAmongTabs(event))}
        onDragStart={(event) => {
          dragged = tab.id;
          event.dataTransfer.setData("application/x-loopagent-tab", tab.id);
        }}
        onDragEnd={() => {
          dragged = undefined;
        }}
        onDragOver={(event) => {
          if (!dragged) return;
          event.preventDefault();
          setDropping(true);
        }}
        onDragLeave={() => setDropping(false)}
        onDrop={(event) => {
          event.preventDefault();
          setDropping(false);
          if (dragged) moveTab(dragged, tabs.indexOf(tab));
        }}
      >
        {tab.file ? <FileIcon path={tab.path} /> : <tab.icon size={14} />}
        <span className="truncate tab-name">{name}</span>
        {twin && <span className="muted tab-folder">{baseName(dirName(tab.path))}</span>}
        {tab.file && tab.dirty && <span className="visually-hidden">{t("unsaved")}</span>}
        <span className="tab-close" title={t("close")} aria-hidden>
          <X size={13} />
        </span>
      </button>
    </ContextMenu>
  );
}

const modes = [
  ["edit", Pencil],
  ["split", Columns2],
  ["preview", Eye],
] as const;

export function TabBar() {
  const tabs = useTabs((state) => state.tabs);
  const front = useTabs(frontTab);
  const split = useTabs(({ split }) => split !== undefined);
  return (
    <div className="tab-bar">
      <div
        className="tab-strip"
        role="tablist"
        aria-label={t("openTabs")}
        onWheel={(event) => event.currentTarget.scrollBy({ left: event.deltaY })}
      >
        {tabs.map((tab) => (
          <TabLabel key={tab.id} tab={tab} tabs={tabs} front={tab === front} />
        ))}
      </div>
      <div className="tab-actions">
        {front?.file &&
          previewKind(front.path) &&
          modes.map(([mode, icon]) => (
            <IconButton
              key={mode}
              icon={icon}
              label={t(mode)}
              pressed={front.mode === mode}
              onClick={() => patchTab(front.id, { mode })}
            />
          ))}
        {(front?.file || tabs.length > 1) && (
          <IconButton
            icon={SquareSplitHorizontal}
            label={t("sideBySide")}
            pressed={split}
            onClick={() => runCommand("editor.beside")}
          />
        )}
      </div>
    </div>
  );
}
