import { create } from "zustand";
import type { editor } from "../ui/monaco";

interface Documents {
  /** The texts that the editor holds, by path. */
  open: ReadonlyMap<string, editor.ITextModel>;
  /** The editor in use. Unset until a text is first shown. */
  view?: editor.IStandaloneCodeEditor;
  /** Gives a file a tab behind the front one, and returns its text, if it is text. */
  load(path: string): Promise<editor.ITextModel | undefined>;
  isDirty(path: string): boolean;
  save(path: string): Promise<unknown>;
}

/** What other features may know of the editor's files. Only the editor sets it. */
export const useDocuments = create<Documents>(() => ({
  open: new Map(),
  load: async () => undefined,
  isDirty: () => false,
  save: async () => {},
}));

export const pathOfModel = (model: editor.ITextModel | null | undefined) =>
  [...useDocuments.getState().open].find(([, open]) => open === model)?.[0];
