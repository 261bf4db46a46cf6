import { onEvent } from "../../bridge/events";
import { Runs } from "../../bridge/runs";
import { answer, isOnScreen } from "../../run/answering";
import { followRuns, isRunning, lastRun, noteDriven, showConversation, useConversation } from "../../run/store";
import { registerCommands } from "../../shell/commands";
import { handle } from "../../shell/intents";
import { later } from "../../shell/later";
import { showPanel } from "../../shell/panels";
import { usePreferences } from "../../shell/preferences";
import { addStatusItem } from "../../shell/statusItems";
import { loadView, saveView } from "../../shell/workbench";
import { say, toast, toastError } from "../../ui";
import { openConversation, pause, stop, tell, useView } from "./actions";
import { focusInput, mention, quote, quoteSelection } from "./draft";
import { changeDraft, keepDrafts } from "./keptDrafts";
import { t } from "./messages";
import { followModels } from "./models";
import { currentOptions, type Defaults, followSettings, reloadSetup, type Terms, useChosen } from "./terms";

const ModelStatus = later(async () => (await import("./StatusItems")).ModelStatus);
const RunStatus = later(async () => (await import("./StatusItems")).RunStatus);
const SandboxStatus = later(async () => (await import("./StatusItems")).SandboxStatus);

/** Brings back the conversation, the draft and the choices beside it, or shows the run that is going. */
async function restore(): Promise<void> {
  const saved = loadView("chat", {
    conversation: "",
    text: "",
    mentions: [] as string[],
    chosen: {} as Partial<Terms>,
    defaults: {} as Partial<Defaults>,
  });
  keepDrafts();
  // Format 1 kept one draft, with the conversation.
  if (saved.text)
    changeDraft(saved.conversation, (draft) => ({ ...draft, text: saved.text, mentions: saved.mentions }));
  useChosen.setState(saved.chosen);
  followSettings(saved.defaults);
  usePreferences.subscribe((_, before) => followSettings(before.agent));
  const shown = showConversation(saved.conversation);

  const save = () => {
    saveView("chat", {
      conversation: useConversation.getState().id,
      chosen: { ...useChosen.getState(), allowTestEdits: undefined },
      defaults: usePreferences.getState().agent,
    });
  };
  useConversation.subscribe((now, before) => now.id !== before.id && save());
  useChosen.subscribe(save);
  if (saved.text) save();

  const [{ runs, recovery }] = await Promise.all([Runs.Going(), reloadSetup(), shown]);
  noteDriven(runs);
  if (recovery.problem) toast(say(recovery.problem), { tone: "danger" });
  const going =
    runs.find(({ conversation }) => conversation === saved.conversation) ??
    runs.find((run) => !run.loop && !run.parent);
  const due = recovery.conversation || going?.conversation; // a recovered run may have ended already
  if (due) await showConversation(due);
  else if (useConversation.getState().cursor === 0 && useConversation.getState().id === saved.conversation)
    await showConversation(""); // it was deleted elsewhere
}

function registerChatCommands(): void {
  const shown = (act: () => unknown) => () => {
    showPanel("chat");
    act();
  };
  const running = () => isRunning(useConversation.getState());
  registerCommands([
    { id: "chat.focus", title: () => t("focusCommand"), keys: "Mod+I", run: shown(focusInput) },
    { id: "chat.new", title: () => t("newCommand"), keys: "Mod+Alt+N", run: shown(() => openConversation("")) },
    {
      id: "chat.list",
      title: () => t("listCommand"),
      keys: "Mod+Alt+H",
      run: shown(() => useView.setState({ list: true })),
    },
    { id: "run.pause", title: () => t("pauseCommand"), keys: "Mod+Alt+P", when: running, run: pause },
    { id: "run.stop", title: () => t("stopCommand"), keys: "Mod+Alt+X", when: running, run: stop },
    {
      id: "run.allow",
      title: () => t("allowCommand"),
      keys: "Mod+Alt+Y",
      when: () => Boolean(lastRun(useConversation.getState())?.request?.approval),
      run: () => {
        const run = lastRun(useConversation.getState());
        if (run && isOnScreen(run)) answer(run, "once");
        else shown(() => useView.setState({ list: false }))();
      },
    },
  ]);
}

/** What the Runs view shares with the chat. */
export const chatParts = {
  Controls: later(async () => (await import("./Controls")).Controls),
  ReviewerControl: later(async () => (await import("./Controls")).ReviewerControl),
  RequestOf: later(async () => (await import("./Request")).RequestOf),
  currentOptions,
};

export function startChat(): void {
  followRuns(toastError);
  followModels();
  onEvent("security:changed", reloadSetup);
  const showDraft = () => {
    useView.setState({ list: false });
    showPanel("chat");
    focusInput();
  };
  handle("quoteInChat", (added) => {
    quote(added);
    showDraft();
  });
  handle("addToChat", ({ path, isDir, selection }) => {
    if (selection) quoteSelection(selection);
    else mention(isDir ? `${path || "."}/` : path);
    showDraft();
  });
  handle("askAgent", ({ text, path, quote }) => {
    useView.setState({ list: false });
    showPanel("chat");
    tell({ text, mentions: [path], quotes: [{ label: path, text: quote }], images: [] }).catch(toastError);
  });
  handle("openConversation", ({ id }) => {
    showPanel("chat");
    openConversation(id, false);
  });
  registerChatCommands();
  addStatusItem({ id: "model", side: "left", component: ModelStatus });
  addStatusItem({ id: "run", side: "left", component: RunStatus });
  addStatusItem({ id: "sandbox", side: "right", component: SandboxStatus });
  restore().catch(toastError);
}
