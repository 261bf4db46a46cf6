import { CornerLeftUp } from "lucide-react";
import { useCallback, useState } from "react";
import { Files } from "../bridge/files";
import { request } from "../shell/intents";
import { Dialog, ErrorState, FileIcon, useLoad } from "../ui";
import { t } from "./messages";

/** Walks through a worktree, which the explorer does not show, and opens a file of it in the editor. */
export function WorktreeFiles({ root, onClose }: { root: string; onClose: () => void }) {
  const [folders, setFolders] = useState<string[]>([]);
  const dir = [root, ...folders].join("/");
  const { value: items = [], error, reload } = useLoad(useCallback(() => Files.List(dir), [dir]));
  const open = (name: string) => {
    onClose();
    request("openFile", { path: `${dir}/${name}` });
  };
  return (
    <Dialog title={t("filesTitle")} onClose={onClose}>
      <p className="mono muted selectable worktree-path">{dir}</p>
      {error !== undefined && <ErrorState error={error} onRetry={reload} />}
      <div className="worktree-files">
        <button type="button" disabled={folders.length === 0} onClick={() => setFolders(folders.slice(0, -1))}>
          <CornerLeftUp size={14} />
          {t("up")}
        </button>
        {items.map(({ name, isDir }) => (
          <button key={name} type="button" onClick={() => (isDir ? setFolders([...folders, name]) : open(name))}>
            <FileIcon path={name} folder={isDir} />
            <span className="truncate">{name}</span>
          </button>
        ))}
      </div>
    </Dialog>
  );
}
