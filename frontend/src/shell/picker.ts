import type { ReactNode } from "react";
import { create } from "zustand";

export interface Choice {
  key: string;
  label: string;
  detail?: string;
  icon?: ReactNode;
  /** Drawn at the right, such as a shortcut. */
  end?: ReactNode;
  run: () => unknown;
}

/** A list to pick from by typing. */
export interface Picker {
  hint: string;
  /** What the field starts with. */
  initial?: string;
  /** Typing replaces `initial`. */
  selected?: boolean;
  choices(query: string): Promise<Choice[]>;
}

/** The palette is open while `picker` is set. */
export const usePicker = create<{ picker?: Picker; opened: number }>(() => ({ opened: 0 }));

export const pick = (picker: Picker) => usePicker.setState(({ opened }) => ({ picker, opened: opened + 1 }));

export const holdsAll = (text: string, words: string) =>
  words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));
