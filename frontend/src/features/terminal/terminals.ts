import { create } from "zustand";
import { Commands } from "../../bridge/commands";
import { firstDraw } from "../../shell/firstDraw";
import { showPanel } from "../../shell/panels";
import { errorText } from "../../ui";
import type { Screen } from "./Screen";

export interface TerminalTab {
  id: string;
  name: string;
  /** Empty for the shell of the settings. */
  program: string;
  dir: string;
  screen?: Screen;
  /** The exit code, if it was not 0, or why the program did not start. */
  ended?: number | string;
}

export const problemsTab = "problems";
export const processesTab = "processes";

export const useTerminals = create<{ tabs: TerminalTab[]; front: string; searching: boolean; wantsFocus: boolean }>(
  () => ({ tabs: [], front: "", searching: false, wantsFocus: false }),
);

const { getState, setState } = useTerminals;

export const frontTerminal = () => getState().tabs.find(({ id }) => id === getState().front);

function patch(id: string, change: Partial<TerminalTab>): void {
  setState(({ tabs }) => ({ tabs: tabs.map((tab) => (tab.id === id ? { ...tab, ...change } : tab)) }));
}

/** Adds a tab. Its program starts when the tab is first on show, and so has a size. */
export function addTerminal(program = "", dir = ""): string {
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  setState(({ tabs }) => ({ tabs: [...tabs, { id, name: "", program, dir }], front: id }));
  return id;
}

export function showTab(front: string, wantsFocus = true): void {
  showPanel("terminal");
  setState({ front, wantsFocus });
}

const launched = new Set<string>();

/** The terminals of the page before have no screen. They end before this page starts one. */
const cleared = firstDraw.then(() => Commands.CloseTerminals());

export async function launch({ id, program, dir }: TerminalTab, parent: HTMLElement): Promise<void> {
  if (launched.has(id)) return;
  launched.add(id);
  try {
    await cleared;
    const { Screen } = await import("./Screen");
    if (!launched.has(id)) return;
    const screen = new Screen(id);
    const started = screen.start(parent, program, dir, (code) =>
      code === 0 ? closeTerminal(id) : patch(id, { ended: code }),
    );
    patch(id, { screen });
    patch(id, { name: await started });
    if (!launched.has(id)) await Commands.CloseTerminal(id); // its tab closed while it was starting
  } catch (error) {
    patch(id, { ended: errorText(error) });
  }
}

export function closeTerminal(id: string): void {
  const { tabs, front } = getState();
  const at = tabs.findIndex((tab) => tab.id === id);
  if (at < 0) return;
  const wantsFocus = front === id && !!document.activeElement?.closest(".terminal-panel");
  launched.delete(id);
  tabs[at]?.screen?.dispose();
  const left = tabs.toSpliced(at, 1);
  setState({
    tabs: left,
    wantsFocus,
    searching: getState().searching && front !== id,
    front: front === id ? (left[Math.max(at - 1, 0)]?.id ?? "") : front,
  });
}
