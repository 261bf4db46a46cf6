import { useEffect } from "react";
import { Git } from "../../bridge/git";
import { useGitChanges } from "../../shell/intents";
import type { editor } from "../../ui/monaco";

/** A longer text gets no marks, since it is compared at every pause in typing. */
const longest = 1 << 20;
const pause = 200;

function decoration(first: number, last: number, kind: string): editor.IModelDeltaDecoration {
  return {
    range: { startLineNumber: first, endLineNumber: last, startColumn: 1, endColumn: 1 },
    options: { isWholeLine: true, linesDecorationsClassName: `margin-mark margin-${kind}` },
  };
}

/** Marks the lines that differ from `committed`, as they are typed, until the returned function is called. */
function follow(model: editor.ITextModel, committed: Promise<string | undefined>): () => void {
  let marks: string[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  let over = false;
  const mark = async () => {
    const before = await committed;
    if (over || model.isDisposed() || before === undefined) return;
    const version = model.getVersionId();
    const fits = Math.max(before.length, model.getValueLength()) <= longest;
    const hunks = fits ? await Git.Hunks(before, model.getValue()) : [];
    if (over || model.isDisposed() || version !== model.getVersionId()) return;
    const next = hunks.map(({ after, added, removed }) => {
      if (added > 0) return decoration(after + 1, after + added, removed > 0 ? "changed" : "added");
      return after > 0 ? decoration(after, after, "deleted") : decoration(1, 1, "deleted-above");
    });
    marks = model.deltaDecorations(marks, next);
  };
  const quietly = () => mark().catch(() => {}); // the Git view says what is wrong with git
  const typing = model.onDidChangeContent(() => {
    clearTimeout(timer);
    timer = setTimeout(quietly, pause);
  });
  quietly();
  return () => {
    over = true;
    typing.dispose();
    if (!model.isDisposed()) model.deltaDecorations(marks, []);
  };
}

/** Marks in the margin the lines that were added, changed and deleted since the last commit. */
export function useMargin(model: editor.ITextModel, path: string): void {
  const head = useGitChanges((state) => state.head);
  const source = useGitChanges(({ changes }) => changes.get(path)?.from ?? path);
  const isNew = useGitChanges(({ changes }) => ["added", "untracked"].includes(changes.get(path)?.mark ?? ""));
  useEffect(() => {
    if (head === undefined || model.isDisposed()) return;
    const committed = Git.Committed(source).then(({ kind, text }) => (kind === "text" || isNew ? text : undefined));
    return follow(model, committed);
  }, [model, source, head, isNew]);
}
