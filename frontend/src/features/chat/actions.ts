import { create } from "zustand";
import { phraseOf } from "../../bridge/calls";
import { Files } from "../../bridge/files";
import { type Options, Runs, type Summary, type Task } from "../../bridge/runs";
import { lastRun, showConversation, useConversation } from "../../run/store";
import { errorText, toast, toastError } from "../../ui";
import { type Draft, emptyDraft, focusInput, toMessage, useDraft } from "./draft";
import { changeDraft } from "./keptDrafts";
import { t } from "./messages";
import { currentOptions, followSettings, useChosen } from "./terms";
import { mentionsIn } from "./token";

/**
 * `list` shows the conversations in place of the messages. `sent` counts messages and resumes, so that the view can
 * follow them. `pausing` is the run that was asked to pause.
 */
export const useView = create(() => ({ list: false, sent: 0, pausing: "" }));

const shownRun = () => lastRun(useConversation.getState());

const noteSent = () => useView.setState(({ sent }) => ({ sent: sent + 1 }));

/** Answers the run's question with a message that was written for it, or else gives it to the conversation. */
async function submit(draft: Draft): Promise<void> {
  const run = shownRun();
  if (!run?.request?.question || !draft.answers) return tell(draft);
  noteSent();
  // An answer is only text. A message that waits is read together with it.
  if (draft.mentions.length + draft.quotes.length + draft.images.length > 0)
    await tell({ ...draft, text: t("withAnswer") });
  await Runs.Answer(run.run, run.request.seq, { choice: "", text: draft.text });
}

/** Gives a message to the conversation: a new goal, or a word to the run that is going. */
export async function tell(draft: Draft, to = useConversation.getState().id): Promise<void> {
  noteSent();
  const { worktree = false } = useChosen.getState();
  const { conversation } = await Runs.Say(to, toMessage(draft), currentOptions(), worktree);
  if (useConversation.getState().id !== to) return; // the person has gone on to another
  if (conversation !== to) {
    const typedSince = changeDraft(to, () => emptyDraft);
    changeDraft(conversation, () => typedSince);
  }
  await showConversation(conversation);
}

/** The files and folders that a text names after @, as if they had been picked. */
async function typedMentions(text: string): Promise<string[]> {
  const found = await Promise.all(
    mentionsIn(text).map(async (typed) => {
      const names = await Files.Find(typed, true, 5).catch(() => []);
      return names.filter(({ path }) => path === typed).map(({ path, isDir }) => (isDir ? `${path}/` : path));
    }),
  );
  return found.flat();
}

/** Sends the draft. If that fails, the draft comes back. */
export async function send(): Promise<void> {
  const [draft, { id }] = [useDraft.getState(), useConversation.getState()];
  if (!draft.text.trim()) return;
  useDraft.setState(emptyDraft);
  try {
    const mentions = [...new Set([...draft.mentions, ...(await typedMentions(draft.text))])];
    await (id === useConversation.getState().id ? submit({ ...draft, mentions }) : tell({ ...draft, mentions }, id));
  } catch (error) {
    changeDraft(id, ({ text }) => ({ ...draft, text: draft.text + text }));
    if (phraseOf(error).code !== "busy.run" || useChosen.getState().worktree) return toastError(error);
    toast(errorText(error), { tone: "warning", action: { label: t("runApart"), run: sendApart } });
  }
}

function sendApart(): void {
  useChosen.setState({ worktree: true });
  send();
}

async function goOn(call: Promise<Summary>): Promise<boolean> {
  noteSent();
  useView.setState({ pausing: "" });
  try {
    await showConversation((await call).conversation);
    return true;
  } catch (error) {
    toastError(error);
    return false;
  }
}

/** The run of a loop keeps the loop's. */
const termsToGoOn = (): Options => (shownRun()?.loop ? {} : currentOptions());

export async function resume(run: string, change: Options = {}, tasks?: Task[]): Promise<void> {
  const resumed = await goOn(Runs.Resume(run, { ...termsToGoOn(), ...change }, tasks ?? []));
  if (resumed && tasks) useChosen.setState({ mode: "agent" });
}

export const reject = (run: string) => goOn(Runs.Reject(run, termsToGoOn()));

export const acceptFindings = (run: string) => goOn(Runs.AcceptFindings(run, termsToGoOn()));

/** Runs a command that the sandbox blocked outside it, once the person has approved it. */
export const runOutside = (command: string) => goOn(Runs.RunOutside(useConversation.getState().id, command));

export function pause(): void {
  const run = shownRun()?.run ?? "";
  useView.setState({ pausing: run });
  Runs.Pause(run).catch((error) => {
    useView.setState({ pausing: "" });
    toastError(error);
  });
}

export const stop = () => Runs.Cancel(shownRun()?.run ?? "").catch(toastError);

export function openConversation(id: string, focus = true): void {
  useView.setState({ list: false });
  if (!id || id !== useConversation.getState().id) followSettings();
  showConversation(id).catch(toastError);
  if (focus) focusInput();
}
