import { create } from "zustand";
import { Runs, type Task, type Terms } from "../../bridge/runs";
import { catchUp, isRunning, showConversation, useConversation } from "../../run/store";
import { toastError } from "../../ui";
import { type Draft, emptyDraft, focusInput, toMessage, useDraft } from "./draft";
import { expandSlash } from "./suggest";
import { currentTerms, useChosen } from "./terms";

/** `list` shows the conversations in place of the messages. `sent` counts messages and resumes, so that the view can follow them. */
export const useView = create(() => ({ list: false, sent: 0, pausing: false }));

/** Starts a run with a message, steers the one that is going, or answers its question. */
export async function say(draft: Draft): Promise<void> {
  const { id, request } = useConversation.getState();
  useView.setState(({ sent }) => ({ sent: sent + 1 }));
  if (request?.type === "question_asked") return Runs.Answer(request.call, "", draft.text);
  const message = toMessage(await expandSlash(draft));
  if (isRunning(useConversation.getState())) {
    try {
      return await Runs.Steer(message);
    } catch (error) {
      await catchUp();
      if (isRunning(useConversation.getState())) throw error; // otherwise it has just ended, and this starts the next
    }
  }
  await showConversation(await Runs.Start(id, message, currentTerms()));
}

/** Sends the draft. If that fails, the draft comes back. */
export async function send(): Promise<void> {
  const draft = useDraft.getState();
  if (!draft.text.trim()) return;
  useDraft.setState(emptyDraft);
  try {
    await say(draft);
  } catch (error) {
    useDraft.setState(({ text }) => ({ ...draft, text: draft.text + text }));
    toastError(error);
  }
}

export async function resume(run: string, change: Partial<Terms> = {}, tasks?: Task[]): Promise<void> {
  useView.setState(({ sent }) => ({ sent: sent + 1 }));
  try {
    await showConversation(await Runs.Resume(run, { ...currentTerms(), ...change }, tasks ?? []));
    if (tasks) useChosen.setState({ plan: false });
  } catch (error) {
    toastError(error);
  }
}

export function answer(choice: "once" | "always" | "no" | "", text = ""): void {
  const { request } = useConversation.getState();
  if (request) Runs.Answer(request.call, choice, text).catch(toastError);
}

export function pause(): void {
  useView.setState({ pausing: true });
  Runs.Pause().catch((error) => {
    useView.setState({ pausing: false });
    toastError(error);
  });
}

export const stop = () => Runs.Cancel().catch(toastError);

export function openConversation(id: string): void {
  useView.setState({ list: false });
  showConversation(id).catch(toastError);
  focusInput();
}
