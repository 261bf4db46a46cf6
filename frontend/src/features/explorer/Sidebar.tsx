import { CopyMinus, FilePlus, FolderPlus } from "lucide-react";
import type { ReactNode } from "react";
import { runCommand } from "../../shell/commands";
import { later } from "../../shell/later";
import { IconButton, Tabs } from "../../ui";
import { SizeDialog, TrashDialog } from "./dialogs";
import { t } from "./messages";
import { useExplorer } from "./tree";
import "./explorer.css";

const FileTree = later(async () => (await import("./FileTree")).FileTree);

const SearchView = later(async () => (await import("./SearchView")).SearchView);

export function Sidebar({ git }: { git: ReactNode }) {
  const view = useExplorer((state) => state.view);
  const dialog = useExplorer((state) => state.dialog);
  const closeDialog = () => useExplorer.setState({ dialog: undefined });
  return (
    <>
      <div className="pane-header sidebar-header">
        <Tabs
          label={t("sidebar")}
          value={view}
          tabs={[
            { value: "files", label: t("files") },
            { value: "search", label: t("search") },
            { value: "git", label: "Git" },
          ]}
          onValue={(view) => useExplorer.setState({ view })}
        />
        <span className="spacer" />
        {view === "files" && (
          <>
            <IconButton icon={FilePlus} label={t("newFile")} onClick={() => runCommand("explorer.newFile")} />
            <IconButton icon={FolderPlus} label={t("newFolder")} onClick={() => runCommand("explorer.newFolder")} />
            <IconButton icon={CopyMinus} label={t("collapseAll")} onClick={() => runCommand("explorer.collapseAll")} />
          </>
        )}
      </div>
      {{ files: <FileTree />, search: <SearchView />, git }[view]}
      {dialog?.kind === "size" && <SizeDialog path={dialog.path} onClose={closeDialog} />}
      {dialog?.kind === "trash" && <TrashDialog onClose={closeDialog} />}
    </>
  );
}
