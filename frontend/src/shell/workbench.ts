import { createQueue } from "../bridge/calls";
import { Workbench, type WorkbenchState } from "../bridge/workbench";
import { toastError } from "../ui";
import { isAbsolute } from "../ui/paths";

/** What the page was loaded with. Another workspace is another page load, so none of it changes. */
export const workbench: Omit<WorkbenchState, "preferences" | "drafts" | "problem"> = {
  platform: "",
  userHome: "",
  root: "",
  recent: [],
  views: {},
};

const viewVersion = 1;
const saving = createQueue();
const unsaved = new Set<string>();
const leaveTasks = new Set<() => Promise<unknown>>();

/** What saveView stored under key for this workspace, laid over `fallback`. */
export function loadView<T extends object>(key: string, fallback: T): T {
  try {
    const { version, value } = JSON.parse(workbench.views[key] || "{}");
    return version === viewVersion ? { ...fallback, ...value } : fallback;
  } catch {
    return fallback;
  }
}

/** Keeps a part of the window's state for the next start, or with no value forgets it. A burst of calls is one write. */
export function saveView(key: string, value: object | undefined): void {
  const text = value ? JSON.stringify({ version: viewVersion, value }) : "";
  if ((workbench.views[key] ?? "") === text) return;
  workbench.views[key] = text;
  if (unsaved.has(key)) return;
  unsaved.add(key);
  saving(() => {
    unsaved.delete(key);
    return Workbench.SaveView(workbench.root, key, workbench.views[key] ?? text);
  }).catch(toastError);
}

/** Has `task` awaited before the window closes or opens another workspace. If it fails, the person is told first. */
export function beforeLeaving(task: () => Promise<unknown>): void {
  leaveTasks.add(task);
}

export async function prepareToLeave(): Promise<void> {
  await Promise.all([...leaveTasks].map((task) => task()));
  await saving(async () => {});
}

/** A path as the features name it: relative, with slashes, if it lies in the workspace. */
export function relativePath(path: string): string {
  const { root, platform } = workbench;
  const slashed = (text: string) => (platform === "windows" ? text.replaceAll("\\", "/") : text);
  if (root && slashed(path).startsWith(`${slashed(root)}/`)) return slashed(path).slice(root.length + 1);
  return path.replace(/^\.\//, "");
}

/** An absolute path as a person would write it, with ~ for the home folder. */
export function homePath(path: string): string {
  const { userHome } = workbench;
  return userHome && `${path}/`.startsWith(`${userHome}/`) ? `~${path.slice(userHome.length)}` : path;
}

/** The absolute form of a feature's path, with the system's separator. */
export function absolutePath(path: string): string {
  if (isAbsolute(path)) return path;
  const joined = path ? `${workbench.root.replace(/[\\/]$/, "")}/${path}` : workbench.root;
  return workbench.platform === "windows" ? joined.replaceAll("/", "\\") : joined;
}
