import { useEffect } from "react";
import { onEvent } from "../../bridge/events";
import { useLoad } from "../../ui";

/** `useLoad`, loading again whenever Go emits `event`. */
export function useLive<T>(load: () => Promise<T>, event: string): ReturnType<typeof useLoad<T>> {
  const state = useLoad(load);
  const { reload } = state;
  useEffect(() => onEvent(event, reload), [event, reload]);
  return state;
}
