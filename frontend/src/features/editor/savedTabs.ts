import type { TextFormat } from "../../bridge/files";
import { loadView, saveView } from "../../shell/workbench";
import type { editor } from "../../ui/monaco";
import { fileTabs, frontTab, type Mode, otherTab, type Side, useTabs } from "./tabs";

interface SavedTabs {
  tabs: { path: string; mode: Mode; format?: TextFormat; view?: editor.ICodeEditorViewState | null }[];
  front: string;
  split?: { side: Side; other: string };
}

/** Scrolling and typing are stored at most this often, in milliseconds. */
const pause = 500;
let timer: ReturnType<typeof setTimeout> | undefined;

export const loadTabs = () => loadView<SavedTabs>("editor", { tabs: [], front: "" });

export function saveTabs(): void {
  clearTimeout(timer);
  timer = undefined;
  const [side, other] = [useTabs.getState().split?.side ?? 0, otherTab()?.file?.path];
  saveView("editor", {
    tabs: fileTabs().map(({ path, mode, file }) => ({ path, mode, format: file.format, view: file.viewState })),
    front: frontTab()?.file?.path ?? "",
    split: other ? { side, other } : undefined,
  } satisfies SavedTabs);
}

export function saveTabsSoon(): void {
  timer ??= setTimeout(saveTabs, pause);
}
