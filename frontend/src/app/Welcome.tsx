import { Folder, FolderOpen, Settings, X } from "lucide-react";
import { useState } from "react";
import { Workbench } from "../bridge/workbench";
import { runCommand } from "../shell/commands";
import { homePath, workbench } from "../shell/workbench";
import { Button, IconButton, toastError } from "../ui";
import { Logo } from "../ui/Logo";
import { baseName } from "../ui/paths";
import { openWorkspace } from "./lifecycle";
import { t } from "./messages";

export function Welcome() {
  const [recent, setRecent] = useState(workbench.recent);
  const forget = (root: string) =>
    Workbench.Forget(root).then(() => {
      workbench.recent = workbench.recent.filter((other) => other !== root);
      setRecent(workbench.recent);
    }, toastError);
  return (
    <main className="welcome">
      <div className="welcome-column">
        <Logo size={52} />
        <h1>Loop Agent</h1>
        <p className="muted">{t("tagline")}</p>
        <div className="hstack">
          <Button variant="primary" icon={FolderOpen} onClick={() => runCommand("workspace.open")}>
            {t("openFolder")}
          </Button>
          <Button icon={Settings} onClick={() => runCommand("settings.open")}>
            {t("settings")}
          </Button>
        </div>
        <h2>{t("recent")}</h2>
        {recent.length === 0 && <p className="muted">{t("noRecent")}</p>}
        <ul>
          {recent.map((root) => (
            <li key={root}>
              <button type="button" className="hstack spacer" title={root} onClick={() => openWorkspace(root)}>
                <Folder size={15} />
                <strong className="truncate">{baseName(root) || root}</strong>
                <span className="muted truncate spacer">{homePath(root)}</span>
              </button>
              <IconButton icon={X} label={t("forget", { name: baseName(root) })} onClick={() => forget(root)} />
            </li>
          ))}
        </ul>
      </div>
    </main>
  );
}
