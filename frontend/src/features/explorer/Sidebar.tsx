import { CopyMinus, FilePlus, FolderPlus } from "lucide-react";
import type { ReactNode } from "react";
import { runCommand } from "../../shell/commands";
import { IconButton, Tabs } from "../../ui";
import { SizeDialog, TrashDialog } from "./dialogs";
import { FileTree } from "./FileTree";
import { t } from "./messages";
import { SearchView } from "./SearchView";
import { useExplorer } from "./tree";
import "./explorer.css";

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
