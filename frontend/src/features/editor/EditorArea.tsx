import { X } from "lucide-react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { runCommand } from "../../shell/commands";
import { later } from "../../shell/later";
import { Shortcut } from "../../shell/Shortcut";
import { Boundary, IconButton } from "../../ui";
import { Logo } from "../../ui/Logo";
import { t } from "./messages";
import { closeSide, frontTab, otherTab, type Side, switchSide, type Tab, useTabs } from "./tabs";
import "./editor.css";

const TabBar = later(async () => (await import("./TabBar")).TabBar);

const FileView = later(async () => (await import("./FileView")).FileView);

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

function Content({ tab, side }: { tab: Tab; side: Side }) {
  return (
    <div className="editor-content">
      {tab.file ? <FileView tab={tab} side={side} /> : <Boundary key={tab.id}>{tab.content}</Boundary>}
    </div>
  );
}

function Half({ side }: { side: Side }) {
  const inUse = useTabs(({ split }) => split?.side === side);
  const tab = useTabs(inUse ? frontTab : otherTab);
  const take = () => useTabs.getState().split?.side !== side && switchSide();
  return (
    <Panel minSize="20%" style={{ overflow: "hidden" }}>
      <section
        className="pane"
        aria-label={t(side === 0 ? "leftSide" : "rightSide")}
        onFocus={take}
        onPointerDownCapture={take}
      >
        <div className="side-header" data-in-use={inUse || undefined}>
          <span className="truncate spacer">{tab?.file ? tab.path : tab?.title}</span>
          <IconButton icon={X} label={t("closeSide")} onClick={() => closeSide(side)} />
        </div>
        {tab && <Content tab={tab} side={side} />}
      </section>
    </Panel>
  );
}

export function EditorArea() {
  const tab = useTabs(frontTab);
  const split = useTabs(({ split }) => split !== undefined);
  if (!tab) return <Watermark />;
  return (
    <>
      <TabBar />
      {split ? (
        <Group className="editor-sides">
          <Half side={0} />
          <Separator className="divider" aria-label={t("resizeSides")} />
          <Half side={1} />
        </Group>
      ) : (
        <Content tab={tab} side={0} />
      )}
    </>
  );
}
