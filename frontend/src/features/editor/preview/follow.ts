import { create } from "zustand";
import { Files } from "../../../bridge/files";
import { openLocated } from "../../../shell/links";
import { openExternal, toast, toastError } from "../../../ui";
import { wholeMention } from "../../../ui/mentions";
import { decodeAddress, resolveLink } from "../../../ui/paths";
import { isWebAddress } from "../../../ui/system";
import { t } from "../messages";
import { fileTabs, patchTab, previewKind } from "../tabs";

/** The heading that a link led to, until that file's preview has scrolled to it. */
export const useArrival = create<{ arrival?: { path: string; fragment: string } }>(() => ({}));

async function openLocal(from: string, href: string): Promise<void> {
  const path = href.startsWith("#") ? from : resolveLink(from, href);
  const [found] = path.startsWith("../") ? [] : await Files.Locate([""], [path || "."]);
  if (!found) return toast(t("deadLink", { path }), { tone: "warning" });
  const { line, column } = wholeMention(href);
  openLocated({ ...found, line, column });
  if (line || found.isDir || previewKind(found.path) !== "markdown") return;
  const tab = fileTabs().find((other) => other.path === found.path);
  if (tab?.mode === "edit") patchTab(tab.id, { mode: "preview" });
  const fragment = decodeAddress(/#(.*)/s.exec(href)?.[1] ?? "");
  useArrival.setState({ arrival: { path: found.path, fragment } });
}

/** Follows a link in the preview of the file `from`. */
export function follow(from: string, href: string): void {
  if (isWebAddress(href)) openExternal(href);
  else if (!/^[a-z][\w+.-]*:|^\/\//i.test(href)) openLocal(from, href).catch(toastError);
}
