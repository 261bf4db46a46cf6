import { create } from "zustand";
import type { CustomTab, Intents } from "../../shell/intents";
import { extension } from "../../ui/paths";
import type { FileState, OpenFile } from "./OpenFile";

export type Mode = "edit" | "split" | "preview";

/** An open file's tab. Its text lives in `file`, outside React. */
export interface FileTab extends FileState {
  id: string;
  file: OpenFile;
  mode: Mode;
}

export type Tab = FileTab | (CustomTab & { file?: undefined });

interface Tabs {
  tabs: Tab[];
  /** Tab ids, the front one first, then by when they were last in front. */
  recent: string[];
  /** Where the editor is to go once the front tab has loaded. */
  target?: Omit<Intents["openFile"], "path"> & { focusedThen?: Element | null };
}

export const useTabs = create<Tabs>(() => ({ tabs: [], recent: [] }));

export const frontTab = ({ tabs, recent }: Tabs = useTabs.getState()) => tabs.find((tab) => tab.id === recent[0]);

export const fileTabs = () => useTabs.getState().tabs.filter((tab) => tab.file !== undefined);

export const fileTab = (id: string) => fileTabs().find((tab) => tab.id === id);

export function patchTab(id: string, change: Partial<FileTab>): void {
  useTabs.setState(({ tabs }) => ({
    tabs: tabs.map((tab) => (tab.id === id && tab.file ? { ...tab, ...change } : tab)),
  }));
}

export function activate(id: string, target: Tabs["target"] = {}): void {
  useTabs.setState(({ recent }) => ({
    recent: [id, ...recent.filter((other) => other !== id)],
    target: { ...target, focusedThen: document.activeElement },
  }));
}

/** Adds a tab after the front one, or replaces the tab with its id. */
export function putTab(tab: Tab): void {
  const { tabs, recent } = useTabs.getState();
  const at = tabs.findIndex(({ id }) => id === tab.id);
  const after = tabs.findIndex(({ id }) => id === recent[0]) + 1 || tabs.length;
  useTabs.setState({ tabs: at >= 0 ? tabs.with(at, tab) : tabs.toSpliced(after, 0, tab) });
}

export function removeTab(id: string): void {
  useTabs.setState((state) => {
    const tabs = state.tabs.filter((tab) => tab.id !== id);
    const recent = state.recent.filter((other) => other !== id);
    return { tabs, recent: recent.length > 0 ? recent : tabs.slice(-1).map((tab) => tab.id) };
  });
}

export function moveTab(id: string, to: number): void {
  const { tabs } = useTabs.getState();
  const tab = tabs.find((other) => other.id === id);
  if (tab) useTabs.setState({ tabs: tabs.filter((other) => other !== tab).toSpliced(Math.max(to, 0), 0, tab) });
}

export function cycleTabs(step: number): void {
  const { tabs, recent } = useTabs.getState();
  const next = tabs.at((tabs.findIndex(({ id }) => id === recent[0]) + step) % tabs.length);
  if (next) activate(next.id);
}

export function previewKind(path: string): "markdown" | "html" | "svg" | undefined {
  const ext = extension(path);
  if (ext === "md" || ext === "markdown") return "markdown";
  if (ext === "html" || ext === "htm") return "html";
  return ext === "svg" ? ext : undefined;
}
