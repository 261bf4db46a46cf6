import { create } from "zustand";

const useTexts = create<Record<string, string | undefined>>(() => ({}));

/** `useState` for typed text that is not saved yet. It is still there when its page is shown again. */
export function useKept(key: string): [string, (text: string) => void] {
  return [useTexts((texts) => texts[key] ?? ""), (text) => useTexts.setState({ [key]: text })];
}
