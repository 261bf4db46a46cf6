import { Workbench } from "../../bridge/workbench";
import { registerCommands } from "../../shell/commands";
import { handle } from "../../shell/intents";
import { setPanel, usePanels } from "../../shell/panels";
import { copyText } from "../../ui";
import { isMac } from "../../ui/system";
import { t } from "./messages";
import { addOutputToChat, pickNamedFile } from "./output";
import {
  addTerminal,
  closeTerminal,
  frontTerminal,
  problemsTab,
  processesTab,
  showTab,
  useTerminals,
} from "./terminals";

/** Shows and focuses the terminal; if it has the focus already, minimises it. */
function toggle() {
  if (usePanels.getState().terminal.open && document.activeElement?.closest(".terminal-panel"))
    setPanel("terminal", { open: false });
  else showTab(frontTerminal()?.id ?? useTerminals.getState().tabs[0]?.id ?? addTerminal());
}

function next() {
  const { tabs, front } = useTerminals.getState();
  showTab(tabs[(tabs.findIndex(({ id }) => id === front) + 1) % tabs.length]?.id ?? front);
}

export function startTerminal(): void {
  const xterm = () => frontTerminal()?.screen?.xterm;
  const when = () => xterm() !== undefined;
  const outsideField = () => when() && !document.activeElement?.matches(".find-bar input");
  const scope = "terminal";
  const modifier = isMac ? "Mod" : "Ctrl+Shift"; // plain Ctrl belongs to the shell
  const paste = async () => xterm()?.paste(await Workbench.Clipboard());
  registerCommands([
    { id: "view.terminal", title: () => t("commandToggle"), keys: "Ctrl+`", run: toggle },
    { id: "terminal.new", title: () => t("commandNew"), keys: "Ctrl+Shift+`", run: () => showTab(addTerminal()) },
    { id: "terminal.next", title: () => t("commandNext"), keys: "Ctrl+Tab", scope, when, run: next },
    {
      id: "terminal.close",
      title: () => t("commandClose"),
      keys: `${modifier}+W`,
      scope,
      when,
      run: () => closeTerminal(useTerminals.getState().front),
    },
    {
      id: "terminal.copy",
      title: () => t("commandCopy"),
      keys: `${modifier}+C`,
      scope,
      when: () => outsideField() && !!xterm()?.hasSelection(),
      run: () => copyText(xterm()?.getSelection() ?? ""),
    },
    {
      id: "terminal.paste",
      title: () => t("commandPaste"),
      keys: `${modifier}+V`,
      scope,
      when: outsideField,
      run: paste,
    },
    {
      id: "terminal.find",
      title: () => t("commandFind"),
      keys: `${modifier}+F`,
      scope,
      when,
      run: () => useTerminals.setState({ searching: true }),
    },
    {
      id: "terminal.clear",
      title: () => t("commandClear"),
      keys: `${modifier}+K`,
      scope,
      when,
      run: () => xterm()?.clear(),
    },
    {
      id: "terminal.addToChat",
      title: () => t("commandAddToChat"),
      keys: "Mod+Shift+A",
      scope,
      when,
      run: addOutputToChat,
    },
    {
      id: "terminal.openFile",
      title: () => t("commandOpenFile"),
      keys: "Mod+Shift+O",
      scope,
      when,
      run: pickNamedFile,
    },
    { id: "terminal.processes", title: () => t("commandProcesses"), run: () => showTab(processesTab) },
  ]);
  handle("openTerminal", ({ dir }) => showTab(addTerminal("", dir)));
  handle("openProblems", () => showTab(problemsTab));
  addTerminal();
}
