import type { Intents } from "../../shell/intents";
import type { editor, IRange } from "../../ui/monaco";

type Place = Omit<Intents["openFile"], "path">;

const mostCandidates = 10_000;

/** The range that a request names. Text that was found on disk is followed to where edits have since moved it. */
export function rangeOf(model: editor.ITextModel, { line, column = 1, length = 0, found }: Place): IRange | undefined {
  if (!line) return undefined;
  const given = model.validateRange({
    startLineNumber: line,
    startColumn: column,
    endLineNumber: line,
    endColumn: column + length,
  });
  if (!found?.match) return given;
  const all = model.findMatches(found.match, false, false, true, null, false, mostCandidates).map(({ range }) => range);
  const alike = all.filter((range) => {
    const text = model.getLineContent(range.startLineNumber);
    return text.endsWith(found.before, range.startColumn - 1) && text.startsWith(found.after, range.endColumn - 1);
  });
  if (alike.length === found.twins) return alike[found.nth];
  const distance = (range: IRange) =>
    Math.abs(range.startLineNumber - line) * 1000 + Math.abs(range.startColumn - column);
  return (alike.length > 0 ? alike : all).sort((a, b) => distance(a) - distance(b))[0] ?? given;
}
