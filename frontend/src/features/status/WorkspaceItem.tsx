import { Folder } from "lucide-react";
import { commandItem } from "../../shell/commands";
import { workbench } from "../../shell/workbench";
import { Menu } from "../../ui";
import { baseName } from "../../ui/paths";
import { t } from "./messages";

export function WorkspaceItem() {
  const items = () => [
    commandItem("workspace.open", t("openFolder")),
    commandItem("workspace.recent", t("openRecent")),
    commandItem("workspace.close", t("closeFolder")),
  ];
  return (
    <Menu side="top" items={items}>
      <button type="button" className="status-item" title={workbench.root}>
        <Folder size={13} />
        <span className="truncate">{workbench.root ? baseName(workbench.root) || workbench.root : t("noFolder")}</span>
      </button>
    </Menu>
  );
}
