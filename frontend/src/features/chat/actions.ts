import { create } from "zustand";
import { phraseOf } from "../../bridge/calls";
import { type Options, Runs, type Summary, type Task } from "../../bridge/runs";
import { lastRun, showConversation, useConversation } from "../../run/store";
import { errorText, toast, toastError } from "../../ui";
import { type Draft, emptyDraft, focusInput, toMessage, useDraft } from "./draft";
import { t } from "./messages";
import { currentOptions, followSettings, useChosen } from "./terms";

/**
 * `list` shows the conversations in place of the messages. `sent` counts messages and resumes, so that the view can
 * follow them. `pausing` is the run that was asked to pause.
 */
export const useView = create(() => ({ list: false, sent: 0, pausing: "" }));

const shownRun = () => lastRun(useConversation.getState());

const noteSent = () => useView.setState(({ sent }) => ({ sent: sent + 1 }));

/** Answers the run's question with a message, or else gives it to the conversation. */
export async function submit(draft: Draft): Promise<void> {
  const run = shownRun();
  if (!run?.request?.question) return tell(draft);
  noteSent();
  return Runs.Answer(run.run, run.request.seq, { choice: "", text: draft.text });
}

/** Gives a message to the conversation: a new goal, or a word to the run that is going. */
export async function tell(draft: Draft): Promise<void> {
  noteSent();
  const { worktree = false } = useChosen.getState();
  const { conversation } = await Runs.Say(useConversation.getState().id, toMessage(draft), currentOptions(), worktree);
  await showConversation(conversation);
}

/** Sends the draft. If that fails, the draft comes back. */
export async function send(): Promise<void> {
  const draft = useDraft.getState();
  if (!draft.text.trim()) return;
  useDraft.setState(emptyDraft);
  try {
    await submit(draft);
  } catch (error) {
    useDraft.setState(({ text }) => ({ ...draft, text: draft.text + text }));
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
