import { runCommand } from "../../shell/commands";
import { later } from "../../shell/later";
import { Shortcut } from "../../shell/Shortcut";
import { Logo } from "../../ui/Logo";
import { t } from "./messages";
import { frontTab, useTabs } from "./tabs";
import "./editor.css";

const TabBar = later(async () => (await import("./TabBar")).TabBar);

const Sides = later(async () => (await import("./Sides")).Sides);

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
          <span className="truncate">{t(label)}</span>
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
      <Sides tab={tab} />
    </>
  );
}
