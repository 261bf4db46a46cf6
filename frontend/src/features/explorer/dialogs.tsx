import { Trash2 } from "lucide-react";
import { useCallback, useEffect } from "react";
import { Files } from "../../bridge/files";
import { workbench } from "../../shell/workbench";
import { Button, Dialog, Empty, ErrorState, FileIcon, formatBytes, formatTime, Loading, useLoad } from "../../ui";
import { baseName } from "../../ui/paths";
import { t } from "./messages";
import { restore } from "./operations";

export function SizeDialog({ path, onClose }: { path: string; onClose: () => void }) {
  const { value, error } = useLoad(useCallback(() => Files.Size(path), [path]));
  useEffect(() => () => void Files.CancelSize(), []);
  return (
    <Dialog title={baseName(path || workbench.root)} width={360} onClose={onClose}>
      {error ? (
        <ErrorState error={error} />
      ) : !value ? (
        <Loading label={t("counting")} />
      ) : (
        <div className="selectable">
          <p className="folder-size">{formatBytes(value.bytes)}</p>
          <p className="muted">{t("usage", { files: value.files, folders: value.folders })}</p>
          {value.unreadable > 0 && <p className="muted">{t("unreadable", { n: value.unreadable })}</p>}
        </div>
      )}
    </Dialog>
  );
}

export function TrashDialog({ onClose }: { onClose: () => void }) {
  const { value, error, reload } = useLoad(Files.Deleted);
  return (
    <Dialog title={t("trashTitle")} width={540} onClose={onClose}>
      {error ? <ErrorState error={error} onRetry={reload} /> : !value && <Loading />}
      {value?.length === 0 && <Empty icon={Trash2} title={t("trashEmpty")} hint={t("trashHint")} />}
      {value?.map(({ id, path, isDir, at }) => (
        <div key={id} className="hstack">
          <FileIcon path={path} folder={isDir} />
          <span className="truncate spacer">{path}</span>
          <span className="muted">{formatTime(at)}</span>
          <Button small onClick={() => restore(id).then(reload)}>
            {t("restore")}
          </Button>
        </div>
      ))}
    </Dialog>
  );
}
