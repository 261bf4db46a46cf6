import { create } from "zustand";
import { Runs, type Summary } from "../bridge/runs";
import { toastError } from "../ui";

/** Longer than a double click, and than the wait before a held key repeats. */
const pause = 700;

/** Set for a moment after an answer. The next request comes up under the same pointer, and must be seen first. */
export const useJustAnswered = create(() => false);

let timer: ReturnType<typeof setTimeout> | undefined;

type Choice = "once" | "always" | "edits" | "no" | "accept" | "decline" | "cancel" | "";

/** Answers the request that this summary holds, and never a later one. A held key keeps the pause going. */
export function answer({ run, request }: Summary, choice: Choice, text = "", values?: Record<string, string[]>): void {
  const tooSoon = useJustAnswered.getState();
  useJustAnswered.setState(true, true);
  clearTimeout(timer);
  timer = setTimeout(() => useJustAnswered.setState(false, true), pause);
  if (request && !tooSoon) Runs.Answer(run, request.seq, { choice, text, values }).catch(toastError);
}

/** Whether the card of this summary's request is drawn, and not behind the list or in a closed panel. */
export function isOnScreen({ request }: Summary): boolean {
  return Boolean(document.querySelector<HTMLElement>(`.chat [data-request="${request?.seq}"]`)?.offsetWidth);
}
