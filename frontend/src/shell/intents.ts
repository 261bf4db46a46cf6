import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";

/** Text selected in the editor. Lines count from 1. */
export interface Selection {
  path: string;
  startLine: number;
  endLine: number;
  text: string;
}

/** A tab in the editor area that is no file. Opening the same id again replaces its content. */
export interface CustomTab {
  id: string;
  title: string;
  icon: LucideIcon;
  content: ReactNode;
}

/** Text that a search found on disk, with what stands beside it. Of the file's `twins` hits that read the same, it is the `nth`. */
export interface Found {
  before: string;
  match: string;
  after: string;
  nth: number;
  twins: number;
}

/** What one feature may ask of another without importing it. */
export interface Intents {
  /** The path is relative to the workspace, or absolute. */
  openFile: { path: string; line?: number; column?: number; length?: number; keepFocus?: boolean; found?: Found };
  openTab: CustomTab;
  closeTab: { id: string };
  openSettings: { page?: string };
  /** Unfolds the sidebar at the Git view. */
  openGit: Record<string, never>;
  /** Files anywhere may have changed, as when a terminal prints. */
  filesTouched: Record<string, never>;
  revealInExplorer: { path: string };
  openTerminal: { dir: string };
  /** A file or folder to mention in the chat's input, or a selection to quote there. */
  addToChat: { path: string; isDir?: boolean; selection?: Selection };
  /** Text from elsewhere to go with the next message, shown in the chat's input by its label. */
  quoteInChat: { label: string; text: string };
  /** Sends a message at once, with a file and a piece of text from elsewhere. */
  askAgent: { text: string; path: string; quote: string };
  openProblems: Record<string, never>;
  fileSaved: { path: string };
  /** Shows a conversation in the chat. */
  openConversation: { id: string };
  conversationDeleted: { id: string };
  /** Offers to save a run's goal as a loop. */
  makeLoop: { run: string };
  /** Shows what a run changed, starting at one file if `path` is given. */
  openChanges: { run: string; path?: string };
  /** Previews, then takes a run's files back to before `step` (0 is its start), or redoes the last undo. */
  restoreRun: { run: string; step?: number; redo?: boolean };
  /** The person renamed or moved a file or folder. */
  pathMoved: { from: string; to: string };
  pathDeleted: { path: string };
}

const handlers = new Map<keyof Intents, Set<(payload: never) => unknown>>();

export function request<Name extends keyof Intents>(name: Name, payload: Intents[Name]): void {
  for (const handler of handlers.get(name) ?? []) handler(payload as never);
}

/** Answers an intent, and returns the function that stops answering. */
export function handle<Name extends keyof Intents>(
  name: Name,
  handler: (payload: Intents[Name]) => unknown,
): () => void {
  const set = handlers.get(name) ?? new Set();
  handlers.set(name, set.add(handler));
  return () => {
    set.delete(handler);
  };
}

export interface ActiveFile {
  path: string;
  /** The rest is set for text only. */
  text?: {
    line: number;
    column: number;
    language: string;
    encoding: string;
    lineEnding: string;
    selection: () => Selection | undefined;
  };
}

/** The file in the editor's front tab. Only the editor sets it. */
export const useActiveFile = create<{ file?: ActiveFile }>(() => ({}));

export const editorSelection = () => useActiveFile.getState().file?.text?.selection();

export type ChangeKind = "added" | "modified" | "deleted";

/** The files that the agent changed, by workspace path, which the explorer marks. */
export const useAgentChanges = create<{ changes: ReadonlyMap<string, ChangeKind> }>(() => ({ changes: new Map() }));

export function setAgentChanges(changes: Iterable<readonly [path: string, kind: ChangeKind]>): void {
  useAgentChanges.setState({ changes: new Map(changes) });
}

export type GitMark = ChangeKind | "untracked" | "renamed" | "conflicted";

export const markLetters: Record<GitMark, string> = {
  added: "A",
  modified: "M",
  deleted: "D",
  untracked: "U",
  renamed: "R",
  conflicted: "!",
};

/** How files differ from the last commit, by workspace path, for the explorer and the editor. Only the Git view sets it. */
export const useGitChanges = create<{
  changes: ReadonlyMap<string, { mark: GitMark; from?: string }>;
  /** Names the last commit, and is empty before the first. Unset outside a repository. */
  head?: string;
}>(() => ({ changes: new Map() }));
