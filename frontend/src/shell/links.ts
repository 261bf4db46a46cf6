import { request } from "./intents";

/** Opens a file at a place, or shows a folder in the explorer. */
export function openLocated(found: { path: string; isDir: boolean; line?: number; column?: number }): void {
  const { path, isDir, line, column } = found;
  if (isDir) request("revealInExplorer", { path: path === "." ? "" : path });
  else request("openFile", { path, line, column });
}
