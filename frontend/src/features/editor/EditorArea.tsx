import { runCommand } from "../../shell/commands";
import { Shortcut } from "../../shell/Shortcut";
import { Boundary } from "../../ui";
import { Logo } from "../../ui/Logo";
import { FileView } from "./FileView";
import { t } from "./messages";
import { TabBar } from "./TabBar";
import { frontTab, useTabs } from "./tabs";
import "./editor.css";

const hints = [
  ["palette.files", "hintFiles"],
  ["explorer.search", "hintSearch"],
  ["runs.open", "hintRuns"],
  ["palette.commands", "hintCommands"],
  ["view.terminal", "hintTerminal"],
  ["settings.open", "hintSettings"],
] as const;

function Watermark() {
  return (
    <div className="watermark">
      <Logo size={88} dim />
      {hints.map(([command, label]) => (
        <button key={command} type="button" onClick={() => runCommand(command)}>
          {t(label)}
          <Shortcut command={command} />
        </button>
      ))}
    </div>
  );
}

export function EditorArea() {
  const tab = useTabs(frontTab);
  if (!tab) return <Watermark />;
  return (
    <>
      <TabBar />
      <div className="editor-content">
        {tab.file ? <FileView tab={tab} /> : <Boundary key={tab.id}>{tab.content}</Boundary>}
      </div>
    </>
  );
}
