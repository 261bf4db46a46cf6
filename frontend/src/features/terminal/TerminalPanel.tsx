import {
  Activity,
  ChevronDown,
  PanelBottomClose,
  PanelBottomOpen,
  Plus,
  Search,
  SquareTerminal,
  Trash2,
} from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Commands } from "../../bridge/commands";
import { commandItem, runCommand } from "../../shell/commands";
import { afterFirstDraw } from "../../shell/firstDraw";
import { later } from "../../shell/later";
import { togglePanel, usePanels } from "../../shell/panels";
import { Button, ContextMenu, Empty, IconButton, Menu, type MenuItem, Notice, Tabs, useLoad } from "../../ui";
import { t } from "./messages";
import {
  addTerminal,
  closeTerminal,
  frontTerminal,
  launch,
  problemsTab,
  processesTab,
  showTab,
  type TerminalTab,
  useTerminals,
} from "./terminals";
import "./terminal.css";

const Processes = later(async () => (await import("./Processes")).Processes);

const FindBar = later(async () => (await import("./FindBar")).FindBar);

const menu = (): MenuItem[] => [
  commandItem("terminal.copy", t("copy")),
  commandItem("terminal.paste", t("paste")),
  { label: t("selectAll"), run: () => frontTerminal()?.screen?.xterm.selectAll() },
  "separator",
  commandItem("terminal.addToChat", t("addToChat")),
  commandItem("terminal.openFile", t("openFile")),
  "separator",
  commandItem("terminal.find", t("find")),
  commandItem("terminal.clear", t("clear")),
];

function TerminalView({ tab }: { tab: TerminalTab }) {
  const slot = useRef<HTMLDivElement>(null);
  const { searching, wantsFocus } = useTerminals();
  const { screen, ended } = tab;
  useEffect(() => {
    if (!slot.current) return;
    if (!tab.screen) launch(tab, slot.current);
    else if (tab.screen.element.parentElement !== slot.current) slot.current.append(tab.screen.element);
  }, [tab]);
  useEffect(() => {
    if (!wantsFocus || !screen) return;
    screen.xterm.focus();
    useTerminals.setState({ wantsFocus: false });
  }, [wantsFocus, screen]);
  const restart = () => {
    closeTerminal(tab.id);
    showTab(addTerminal(tab.program, tab.dir));
  };
  return (
    <>
      {searching && screen && <FindBar screen={screen} />}
      <ContextMenu items={menu}>
        <div ref={slot} className="terminal-slot" />
      </ContextMenu>
      {ended !== undefined && (
        <Notice
          tone="warning"
          actions={
            <Button small onClick={restart}>
              {t("restart")}
            </Button>
          }
        >
          {typeof ended === "string" ? ended : ended < 0 ? t("stopped") : t("exited", { code: String(ended) })}
        </Notice>
      )}
    </>
  );
}

/** When its tab is asked for, its first row takes the keys. */
function List({ children }: { children: ReactNode }) {
  const element = useRef<HTMLDivElement>(null);
  const wantsFocus = useTerminals((state) => state.wantsFocus);
  useEffect(() => {
    if (!wantsFocus) return;
    element.current?.querySelector("button")?.focus();
    useTerminals.setState({ wantsFocus: false });
  }, [wantsFocus]);
  return (
    <div ref={element} className="terminal-list">
      {children}
    </div>
  );
}

const findProfiles = afterFirstDraw(Commands.Profiles);

export function TerminalPanel({ problems }: { problems: { label: ReactNode; content: ReactNode } }) {
  const { tabs, front } = useTerminals();
  const open = usePanels((panels) => panels.terminal.open);
  const profiles = useLoad(findProfiles).value ?? [];
  const current = tabs.find(({ id }) => id === front);
  const labels = [
    ...tabs.map(({ id, name }) => ({
      value: id,
      label: (
        <>
          <SquareTerminal size={13} className="terminal-icon" />
          {name || t("terminal")}
        </>
      ),
    })),
    { value: problemsTab, label: problems.label, title: t("problems") },
    {
      value: processesTab,
      title: t("processes"),
      label: (
        <>
          <Activity size={13} />
          <span className="tab-name">{t("processes")}</span>
        </>
      ),
    },
  ];
  const choices = profiles.map(({ name, path, repl }) => ({
    label: name,
    hint: repl ? "REPL" : undefined,
    run: () => showTab(addTerminal(path)),
  }));
  return (
    <div className="pane terminal-panel" data-scope={current && "terminal"}>
      <div className="pane-header">
        <Tabs
          label={t("terminals")}
          value={front}
          tabs={labels}
          onValue={showTab}
          onPass={(id) => showTab(id, false)}
        />
        <IconButton icon={Plus} label={t("newTerminal")} onClick={() => runCommand("terminal.new")} />
        <Menu items={choices} align="end">
          <IconButton icon={ChevronDown} label={t("chooseShell")} />
        </Menu>
        {current && open && <IconButton icon={Search} label={t("find")} onClick={() => runCommand("terminal.find")} />}
        {current && open && (
          <IconButton icon={Trash2} label={t("closeTerminal")} onClick={() => closeTerminal(front)} />
        )}
        <IconButton
          icon={open ? PanelBottomClose : PanelBottomOpen}
          label={t(open ? "minimise" : "restore")}
          onClick={() => togglePanel("terminal")}
        />
      </div>
      {open && front === problemsTab && <List>{problems.content}</List>}
      {open && front === processesTab && <Processes />}
      {open && current && <TerminalView key={current.id} tab={current} />}
      {open && front === "" && (
        <Empty title={t("noTerminal")}>
          <Button icon={Plus} onClick={() => runCommand("terminal.new")}>
            {t("newTerminal")}
          </Button>
        </Empty>
      )}
    </div>
  );
}
