import { FileDiff } from "lucide-react";
import { createElement, lazy } from "react";
import { Runs } from "../../bridge/runs";
import { changerOf, useConversation } from "../../run/store";
import { registerCommands } from "../../shell/commands";
import { handle, request } from "../../shell/intents";
import { Boundary, toastError } from "../../ui";
import { t } from "./messages";
import { restoreWithPreview } from "./restore";
import { followChanges } from "./review";

const ChangesView = lazy(() => import("./ChangesView"));

const lastRun = () => useConversation.getState().runs.at(-1)?.run ?? "";

export function startChanges(): void {
  let opened = 0;
  let shown = "";
  handle("openChanges", ({ run, path }) => {
    const summary = useConversation.getState().runs.find((other) => other.run === run);
    const reviewed = summary ? changerOf(summary) : run;
    shown = reviewed;
    const content = createElement(
      Boundary,
      null,
      createElement(ChangesView, { key: ++opened, run: reviewed, first: path }),
    );
    request("openTab", { id: "changes", title: t("title"), icon: FileDiff, content });
  });
  handle("conversationDeleted", () => Runs.ChangedFiles(shown).catch(() => request("closeTab", { id: "changes" })));
  handle("restoreRun", (what) => restoreWithPreview(what).catch(toastError));
  const when = () => lastRun() !== "";
  registerCommands([
    {
      id: "changes.open",
      title: () => t("openCommand"),
      keys: "Mod+Shift+G",
      when,
      run: () => request("openChanges", { run: lastRun() }),
    },
    { id: "changes.undo", title: () => t("undoCommand"), when, run: () => request("restoreRun", { run: lastRun() }) },
  ]);
  followChanges();
}
