import { GitBranch, Settings } from "lucide-react";
import { useEffect } from "react";
import { Commands } from "../../bridge/commands";
import { Files } from "../../bridge/files";
import { runCommand } from "../../shell/commands";
import { afterFirstDraw } from "../../shell/firstDraw";
import { useActiveFile } from "../../shell/intents";
import { later } from "../../shell/later";
import { useStatusItems } from "../../shell/statusItems";
import { watch } from "../../shell/watch";
import { workbench } from "../../shell/workbench";
import { useLoad } from "../../ui";
import { t } from "./messages";
import "./status.css";

const WorkspaceItem = later(async () => (await import("./WorkspaceItem")).WorkspaceItem);

const NotificationBell = later(async () => (await import("./NotificationBell")).NotificationBell);

const findBranch = afterFirstDraw(Files.Branch);
const findToolchains = afterFirstDraw(Commands.Toolchains);

function Branch() {
  const { value, reload } = useLoad(findBranch);
  const head = value?.head;
  useEffect(() => {
    if (!head) return;
    watch([head], reload).then(reload);
    return () => void watch([], reload);
  }, [head, reload]);
  if (!value?.name) return null;
  return (
    <button type="button" className="status-item" title={t("branch")} onClick={() => runCommand("git.open")}>
      <GitBranch size={13} />
      <span className="truncate">{value.name}</span>
    </button>
  );
}

function Cursor() {
  const text = useActiveFile((state) => state.file?.text);
  if (!text) return null;
  return (
    <>
      <button
        type="button"
        className="status-item fixed"
        title={t("goToLine")}
        onClick={() => runCommand("palette.line")}
      >
        {t("cursor", { line: String(text.line), column: String(text.column) })}
      </button>
      {(["encoding", "lineEnding"] as const).map((what) => (
        <button
          key={what}
          type="button"
          className="status-item fixed"
          title={t(what)}
          onClick={() => runCommand(`editor.${what}`)}
        >
          {text[what]}
        </button>
      ))}
      <span className="status-item optional">{text.language}</span>
    </>
  );
}

function Toolchains() {
  const found = useLoad(findToolchains).value ?? [];
  const all = found.map(({ name, version, path }) => `${name} ${version}  ${path}`).join("\n");
  return found
    .filter(({ name }) => name === "python" || name === "node")
    .map(({ name, version }) => (
      <span key={name} className="status-item toolchain" title={all}>
        <span className="truncate">
          {name === "python" ? "Python" : "Node"} {version}
        </span>
      </span>
    ));
}

function Slot({ side }: { side: "left" | "right" }) {
  return useStatusItems((state) => state.items).map((item) => item.side === side && <item.component key={item.id} />);
}

export function StatusBar() {
  return (
    <footer className="status-bar">
      <WorkspaceItem />
      {workbench.root && <Branch />}
      <Slot side="left" />
      <span className="spacer" />
      <Cursor />
      <Slot side="right" />
      <Toolchains />
      <NotificationBell />
      <button
        type="button"
        className="status-item fixed"
        aria-label={t("settings")}
        title={t("settings")}
        onClick={() => runCommand("settings.open")}
      >
        <Settings size={14} />
      </button>
    </footer>
  );
}
