import { Workbench } from "../bridge/workbench";
import { toastError } from "./toast";

export const isMac = typeof navigator !== "undefined" && /Mac/.test(navigator.platform);

export const isWebAddress = (href: string) => /^(https?:\/\/|mailto:)/i.test(href);

/** Opens a web address in the system's browser. */
export function openExternal(address: string): void {
  Workbench.OpenURL(address).catch(toastError);
}

/** Goes through Go, as the webviews differ in when they let a page use the clipboard. */
export function copyText(text: string): void {
  Workbench.SetClipboard(text).catch(toastError);
}
