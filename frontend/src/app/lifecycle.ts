import { Commands } from "../bridge/commands";
import { onEvent } from "../bridge/events";
import { Workbench } from "../bridge/workbench";
import { runCommand } from "../shell/commands";
import { usePreferences } from "../shell/preferences";
import { prepareToLeave, workbench } from "../shell/workbench";
import { confirm, errorText, toast, toastError } from "../ui";
import { language } from "../ui/i18n";
import { monacoLanguage } from "../ui/monaco";
import { t } from "./messages";

async function mayLeave(): Promise<boolean> {
  try {
    await prepareToLeave();
    return true;
  } catch (error) {
    return confirm({ title: t("unsavedTitle"), message: errorText(error), action: t("leaveAnyway"), danger: true });
  }
}

/** Terminals end with their page, so the person is asked if a program runs in one. */
async function mayEndTerminals(): Promise<boolean> {
  const trees = await Commands.Processes().catch(() => []);
  const running = trees.flatMap(({ kind, programs = [] }) => (kind === "terminal" ? programs : []));
  const message = t("programsRunning", { programs: running.map((line) => line.slice(0, 80)).join("; ") });
  return (
    running.length === 0 || confirm({ title: t("programsTitle"), message, action: t("stopPrograms"), danger: true })
  );
}

async function reloadWindow(): Promise<void> {
  if ((await mayEndTerminals()) && (await mayLeave())) location.reload();
}

/** Monaco reads its words once, as it loads. Only a new page gives its Find bar another language. */
function offerReload(): void {
  const spoken = monacoLanguage();
  if (spoken && spoken !== language())
    toast(t("editorLanguage"), { action: { label: t("reloadWindow"), run: reloadWindow } });
}

/** Opens a folder in place of the current one, or with "" closes it. */
export async function openWorkspace(dir: string): Promise<void> {
  if (dir === workbench.root || !(await mayEndTerminals()) || !(await mayLeave())) return;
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
  usePreferences.subscribe((now, before) => now.window.language !== before.window.language && offerReload());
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
