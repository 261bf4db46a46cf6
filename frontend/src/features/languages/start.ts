import { onEvent } from "../../bridge/events";
import { Languages } from "../../bridge/languages";
import { type Command, registerCommands, runCommand } from "../../shell/commands";
import { pathOfModel, useDocuments } from "../../shell/documents";
import { firstDraw } from "../../shell/firstDraw";
import { handle, request, useActiveFile } from "../../shell/intents";
import { later } from "../../shell/later";
import { usePreferences } from "../../shell/preferences";
import { addStatusItem } from "../../shell/statusItems";
import { toastError } from "../../ui";
import { type editor, type IPosition, loadMonaco } from "../../ui/monaco";
import { isMac } from "../../ui/system";
import { reloadKnowledge } from "./knowledge";
import { t } from "./messages";
import { flush, followDocuments, resend, useServed } from "./sync";

const ProblemsStatus = later(async () => (await import("./StatusItems")).ProblemsStatus);
const ServersStatus = later(async () => (await import("./StatusItems")).ServersStatus);

/** Loaded with Monaco. A command that waited for it would let the next keys go into the text. */
let actions: (typeof import("./navigation") & typeof import("./changes")) | undefined;

interface Cursor {
  path: string;
  position: IPosition;
  model: editor.ITextModel;
}

/** The cursor, while it is in a file that has a server. */
function cursor(): Cursor | undefined {
  const { view } = useDocuments.getState();
  const [model, position] = [view?.getModel(), view?.getPosition()];
  const path = pathOfModel(model);
  const shown = path !== undefined && path === useActiveFile.getState().file?.path;
  return shown && model && position && useServed.getState().paths.has(path) ? { path, position, model } : undefined;
}

function command(name: Parameters<typeof t>[0], keys: string, act: (here: Cursor) => unknown): Command {
  const run = () => {
    const here = cursor();
    return here && act(here);
  };
  // A function key means something else in the explorer and the terminal.
  const scope = keys.startsWith("Mod") ? undefined : "editor";
  return { id: `language.${name}`, title: () => t(name), keys, scope, when: () => cursor() !== undefined, run };
}

const equipped = new Set<editor.ICodeEditor>();

async function equip(view: editor.ICodeEditor): Promise<void> {
  equipped.add(view);
  view.onMouseUp(({ event, target }) => {
    const clicked = (isMac ? event.metaKey : event.ctrlKey) && event.leftButton && view.getSelection()?.isEmpty();
    if (clicked && target.position && view.getModel()?.getWordAtPosition(target.position))
      runCommand("language.definition");
  });
  if (equipped.size > 1) return;
  const [monaco, { provide }, navigation, changes] = await Promise.all([
    loadMonaco(),
    import("./providers"),
    import("./navigation"),
    import("./changes"),
  ]);
  actions = { ...navigation, ...changes };
  provide(monaco);
}

export function startLanguages(): void {
  registerCommands([
    command("definition", "F12", ({ path, position }) => actions?.goToPlaces("definition", path, position)),
    command("references", "Shift+F12", ({ path, position }) => actions?.goToPlaces("references", path, position)),
    command("rename", "F2", ({ path, position, model }) => actions?.askForName(path, position, model)),
    command("format", "Shift+Alt+F", ({ path, model }) => actions?.format(path, model)),
    command("fileSymbols", "Mod+Shift+O", ({ path }) => actions?.pickInFile(path)),
    command("workspaceSymbols", "Mod+T", ({ path }) => actions?.pickInWorkspace(path)),
    {
      id: "language.back",
      title: () => t("back"),
      keys: isMac ? "Ctrl+-" : "Alt+ArrowLeft",
      scope: "editor",
      run: () => actions?.goBack(),
    },
    {
      id: "view.problems",
      title: () => t("showProblems"),
      keys: "Mod+Shift+M",
      run: () => request("openProblems", {}),
    },
  ]);
  addStatusItem({ id: "problems", side: "left", component: ProblemsStatus });
  addStatusItem({ id: "languages", side: "right", component: ServersStatus });
  onEvent("languages:changed", reloadKnowledge);
  handle("fileSaved", ({ path }) => {
    if (useServed.getState().paths.has(path))
      flush()
        .then(() => Languages.Saved(path))
        .catch(toastError);
  });
  useDocuments.subscribe(({ view }) => view && !equipped.has(view) && equip(view).catch(toastError));
  usePreferences.subscribe(({ languages }, before) => {
    if (JSON.stringify(languages) !== JSON.stringify(before.languages))
      Languages.Follow().then(resend).catch(toastError);
  });
  firstDraw.then(followDocuments);
}
