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

/** Left or right. A lone editor is on the left. */
export type Side = 0 | 1;

interface Tabs {
  tabs: Tab[];
  /** Tab ids, the front one first, then by when they were last in front. */
  recent: string[];
  /** Set while there are two editors: the side that shows the front tab, and the tab on the other. */
  split?: { side: Side; other: string };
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

export const otherTab = ({ tabs, split }: Tabs = useTabs.getState()) => tabs.find((tab) => tab.id === split?.other);

const opposite = (side: Side): Side => (side === 0 ? 1 : 0);

function bringToFront(id: string, split: Tabs["split"], target: Tabs["target"]): void {
  useTabs.setState(({ recent }) => ({
    recent: [id, ...recent.filter((other) => other !== id)],
    split,
    target: target && { ...target, focusedThen: document.activeElement },
  }));
}

/** Makes the other side the one that commands act on. With a target, it also takes the focus. */
export function switchSide(target?: Tabs["target"]): void {
  const { split, recent } = useTabs.getState();
  if (split) bringToFront(split.other, { side: opposite(split.side), other: recent[0] ?? "" }, target);
}

/** Shows a tab: where it is on show already, and else on the side in use. */
export function activate(id: string, target: Tabs["target"] = {}): void {
  const { split, recent } = useTabs.getState();
  if (id === split?.other && id !== recent[0]) switchSide(target);
  else bringToFront(id, split, target);
}

/** Shows a tab beside the front one. Only a file can be on both sides. */
export function openBeside(id: string): void {
  const { split, recent } = useTabs.getState();
  const stays = id !== recent[0] || fileTab(id) ? recent[0] : recent[1];
  if (stays) bringToFront(id, { side: opposite(split?.side ?? 0), other: stays }, {});
}

export function closeSide(side: Side): void {
  const { split, recent } = useTabs.getState();
  if (split) bringToFront(side === split.side ? split.other : (recent[0] ?? ""), undefined, {});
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
    const next = recent[0] ?? tabs.at(-1)?.id;
    const { other } = state.split ?? {};
    const twoLeft = other !== id && (id !== state.recent[0] || other !== next);
    const focusedThen = document.activeElement;
    return {
      tabs,
      recent: recent.length === 0 && next ? [next] : recent,
      split: twoLeft ? state.split : undefined,
      target: next && focusedThen?.closest(".editor-content") ? { focusedThen } : state.target,
    };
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
