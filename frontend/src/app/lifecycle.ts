import { onEvent } from "../bridge/events";
import { Workbench } from "../bridge/workbench";
import { runCommand } from "../shell/commands";
import { prepareToLeave, workbench } from "../shell/workbench";
import { confirm, errorText, toastError } from "../ui";
import { t } from "./messages";

async function mayLeave(): Promise<boolean> {
  try {
    await prepareToLeave();
    return true;
  } catch (error) {
    return confirm({ title: t("unsavedTitle"), message: errorText(error), action: t("leaveAnyway"), danger: true });
  }
}

/** Opens a folder in place of the current one, or with "" closes it. */
export async function openWorkspace(dir: string): Promise<void> {
  if (dir === workbench.root || !(await mayLeave())) return;
  await Workbench.Open(dir).then(() => location.reload(), toastError);
}

export async function pickWorkspace(): Promise<void> {
  const dir = await Workbench.PickFolder(t("openFolder"));
  if (dir) await openWorkspace(dir);
}

let quitting = false;

export async function quit(): Promise<void> {
  if (quitting) return;
  quitting = true;
  try {
    const question = { title: t("quitTitle"), message: t("quitMessage"), action: t("quitAction"), danger: true };
    if ((!(await Workbench.Busy()) || (await confirm(question))) && (await mayLeave())) await Workbench.Quit();
  } finally {
    quitting = false;
  }
}

export function listenToWindow(): void {
  onEvent("window:closing", () => Workbench.CancelQuit().then(quit));
  onEvent<string>("window:open", openWorkspace);
  onEvent<string>("window:command", runCommand);
  const reportPresence = () => Workbench.SetAway(!document.hasFocus());
  for (const type of ["focus", "blur"]) addEventListener(type, reportPresence);
  reportPresence();
  // The webview's own menu offers Reload and Back; keep it only where it offers Copy and Paste.
  addEventListener("contextmenu", (event) => {
    if (!(event.target as Element).closest("input, textarea") && !getSelection()?.toString()) event.preventDefault();
  });
  // A file or link dropped where nothing takes it would replace the page.
  for (const type of ["dragover", "drop"] as const) {
    addEventListener(type, (event) => {
      if (event.dataTransfer?.types.some((kind) => kind === "Files" || kind === "text/uri-list"))
        event.preventDefault();
    });
  }
}
