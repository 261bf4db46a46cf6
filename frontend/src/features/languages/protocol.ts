import { Languages, type Range } from "../../bridge/languages";
import type { editor, IPosition, IRange } from "../../ui/monaco";
import { flush } from "./sync";

export interface TextEdit {
  range: Range;
  newText: string;
}

export type Markup = string | { kind?: string; language?: string; value: string };

/** Go has put a path wherever the server had an address. */
export interface Location {
  uri: string;
  range: Range;
}

export const rangeOf = ({ start, end }: Range): IRange => ({
  startLineNumber: start.line + 1,
  startColumn: start.character + 1,
  endLineNumber: end.line + 1,
  endColumn: end.character + 1,
});

export const at = ({ lineNumber, column }: IPosition) => ({
  position: { line: lineNumber - 1, character: column - 1 },
});

/** Asks a file's server, once that has every open text. */
export async function ask<Answer>(path: string, method: string, params: object = {}): Promise<Answer | null> {
  await flush();
  return Languages.Ask(path, method, params);
}

/** Applies a server's edits as one step of Undo. */
export function apply(model: editor.ITextModel, edits: TextEdit[]): void {
  const operations = edits.map(({ range, newText }) => ({ range: rangeOf(range), text: newText }));
  model.pushStackElement();
  model.pushEditOperations([], operations, () => null);
  model.pushStackElement();
}

/** Markdown for Monaco. Images are left out, since showing one would fetch it. */
export function markdownOf(markup: Markup): { value: string } {
  if (typeof markup === "string") return markdownOf({ value: markup });
  if (markup.language) return { value: `~~~~${markup.language}\n${markup.value}\n~~~~` };
  if (markup.kind === "plaintext") return { value: markup.value.replace(/[!-/:-@[-`{-~]/g, "\\$&") };
  return { value: markup.value.replaceAll("![", "!\u200b[") };
}
