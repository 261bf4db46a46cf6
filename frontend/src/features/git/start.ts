import { registerCommands } from "../../shell/commands";
import { firstDraw } from "../../shell/firstDraw";
import { request } from "../../shell/intents";
import { t } from "./messages";
import { followGit } from "./status";

export function startGit(): void {
  registerCommands([
    { id: "git.open", title: () => t("openCommand"), keys: "Mod+Alt+G", run: () => request("openGit", {}) },
  ]);
  firstDraw.then(followGit);
}
