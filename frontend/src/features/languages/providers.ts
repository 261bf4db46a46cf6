import type { Range } from "../../bridge/languages";
import { pathOfModel, useDocuments } from "../../shell/documents";
import type { editor, IPosition, languages, Monaco } from "../../ui/monaco";
import { useKnowledge } from "./knowledge";
import { ask, at, type Markup, markdownOf, rangeOf, type TextEdit } from "./protocol";
import { useServed } from "./sync";

interface Completion {
  label: string;
  labelDetails?: { detail?: string; description?: string };
  kind?: number;
  detail?: string;
  documentation?: Markup;
  sortText?: string;
  filterText?: string;
  preselect?: boolean;
  insertText?: string;
  insertTextFormat?: number;
  textEdit?: { newText: string; range?: Range };
  additionalTextEdits?: TextEdit[];
}

interface Signatures {
  signatures: { label: string; documentation?: Markup; parameters?: { label: string | [number, number] }[] }[];
  activeSignature?: number;
  activeParameter?: number;
}

/** The protocol's kinds of completion, from 1, by Monaco's names. */
const kinds = (
  "Text Method Function Constructor Field Variable Class Interface Module Property Unit Value Enum Keyword " +
  "Snippet Color File Reference Folder EnumMember Constant Struct Event Operator TypeParameter"
).split(" ") as (keyof typeof languages.CompletionItemKind)[];

/** Nobody has asked in so many words, so a server that cannot answer is not complained of. */
async function askQuietly<Answer>(model: editor.ITextModel, method: string, params: object) {
  const path = pathOfModel(model);
  if (!path || !useServed.getState().paths.has(path)) return null;
  return ask<Answer>(path, method, params).catch(() => null);
}

/** What a server may leave out of a list, until one entry is looked at: its words, and the import that it needs. */
const detailsOf = ({ detail, documentation, additionalTextEdits }: Completion) => ({
  detail,
  documentation: documentation ? markdownOf(documentation) : undefined,
  additionalTextEdits: additionalTextEdits?.map(({ range, newText }) => ({ range: rangeOf(range), text: newText })),
});

type Suggestion = languages.CompletionItem & { resolve?: () => Promise<Completion | null> };

async function resolve(suggestion: Suggestion) {
  const whole = await suggestion.resolve?.();
  return { ...suggestion, ...(whole && detailsOf(whole)) };
}

async function complete(monaco: Monaco, model: editor.ITextModel, position: IPosition, triggerCharacter?: string) {
  const { lineNumber, column } = position;
  const word = new monaco.Range(lineNumber, model.getWordUntilPosition(position).startColumn, lineNumber, column);
  type Answer = Completion[] | { items: Completion[]; isIncomplete?: boolean };
  const context = { triggerKind: triggerCharacter ? 2 : 1, triggerCharacter };
  const answer = (await askQuietly<Answer>(model, "textDocument/completion", { ...at(position), context })) ?? [];
  const { items, isIncomplete = false } = Array.isArray(answer) ? { items: answer } : answer;
  const suggestions = items.map(
    (item): Suggestion => ({
      ...detailsOf(item),
      label: { label: item.label, ...item.labelDetails },
      kind: monaco.languages.CompletionItemKind[kinds[(item.kind ?? 1) - 1] ?? "Text"],
      sortText: item.sortText,
      filterText: item.filterText,
      preselect: item.preselect,
      insertText: item.textEdit?.newText ?? item.insertText ?? item.label,
      insertTextRules:
        item.insertTextFormat === 2 ? monaco.languages.CompletionItemInsertTextRule.InsertAsSnippet : undefined,
      range: item.textEdit?.range ? rangeOf(item.textEdit.range) : word,
      resolve: () => askQuietly<Completion>(model, "completionItem/resolve", item),
    }),
  );
  return { suggestions, incomplete: isIncomplete };
}

async function hover(model: editor.ITextModel, position: IPosition) {
  const answer = await askQuietly<{ contents: Markup | Markup[]; range?: Range }>(
    model,
    "textDocument/hover",
    at(position),
  );
  return answer && { contents: [answer.contents].flat().map(markdownOf), range: answer.range && rangeOf(answer.range) };
}

async function signatureHelp(model: editor.ITextModel, position: IPosition) {
  const answer = await askQuietly<Signatures>(model, "textDocument/signatureHelp", at(position));
  if (!answer?.signatures?.length) return null;
  const signatures = answer.signatures.map(({ documentation, parameters = [], ...signature }) => ({
    ...signature,
    documentation: documentation && markdownOf(documentation),
    parameters: parameters.map(({ label }) => ({ label })),
  }));
  const { activeSignature = 0, activeParameter = 0 } = answer;
  return { value: { signatures, activeSignature, activeParameter: activeParameter ?? 0 }, dispose() {} };
}

/** Underlines what the servers have found. A text that has changed since keeps its marks, which move with it. */
function mark(monaco: Monaco): void {
  const { Error: error, Warning, Info, Hint } = monaco.MarkerSeverity;
  for (const [path, model] of useDocuments.getState().open) {
    const found = useKnowledge.getState().problems.find((problems) => problems.path === path);
    if (model.isDisposed() || (found && found.edition !== model.getVersionId())) continue;
    const markers = (found?.diagnostics ?? []).map(({ range, severity, ...rest }) => ({
      ...rest,
      ...rangeOf(range),
      severity: [error, Warning, Info][severity - 1] ?? Hint,
    }));
    monaco.editor.setModelMarkers(model, "language", markers);
  }
}

/** Has Monaco ask the servers, and show what they find. */
export function provide(monaco: Monaco): void {
  monaco.languages.registerHoverProvider("*", { provideHover: hover });
  monaco.languages.registerSignatureHelpProvider("*", {
    signatureHelpTriggerCharacters: ["(", ","],
    provideSignatureHelp: signatureHelp,
  });
  // Monaco offers the file's own words only if no provider of a better fit has any, and "*" would be no better.
  monaco.languages.registerCompletionItemProvider(
    monaco.languages.getLanguages().map(({ id }) => id),
    {
      triggerCharacters: [".", ":", ">"],
      provideCompletionItems: (model, position, cause) => complete(monaco, model, position, cause.triggerCharacter),
      resolveCompletionItem: resolve,
    },
  );
  useKnowledge.subscribe(() => mark(monaco));
  mark(monaco);
}
