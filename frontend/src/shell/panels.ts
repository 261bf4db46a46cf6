import { create } from "zustand";
import { loadView, saveView } from "./workbench";

export type PanelName = "explorer" | "terminal" | "chat";

/** `size` is in pixels before the zoom, and is kept while the panel is folded. */
export const usePanels = create<Record<PanelName, { open: boolean; size: number }>>(() => ({
  explorer: { open: true, size: 280 },
  terminal: { open: true, size: 220 },
  chat: { open: true, size: 360 },
}));

export function restorePanels(): void {
  usePanels.setState(loadView("panels", usePanels.getState()));
  usePanels.subscribe((panels) => saveView("panels", panels));
}

export function setPanel(name: PanelName, change: { open: boolean; size?: number }): void {
  usePanels.setState((panels) => ({ [name]: { ...panels[name], ...change } }));
}

export const showPanel = (name: PanelName) => setPanel(name, { open: true });

export const togglePanel = (name: PanelName) => setPanel(name, { open: !usePanels.getState()[name].open });

const shortWindow = 760;

/** Minimises the terminal where it would leave a page in the editor area too little height. */
export function makeRoom(): void {
  if (innerHeight < shortWindow) setPanel("terminal", { open: false });
}
