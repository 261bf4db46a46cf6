import { useEffect, useRef, useState } from "react";
import { type editor, editorOptions, languageOf, loadMonaco } from "./monaco";
import { type LineNote, showNotes } from "./monaco/lineNotes";
import { Loading } from "./States";
import { useLoad } from "./useLoad";

/** Lines of one text, from 1. An `end` of 0 means none: the gap after line `start`. That is how Monaco gives them. */
export interface Lines {
  start: number;
  end: number;
}

export interface Hunk {
  before: Lines;
  now: Lines;
}

interface DiffViewProps {
  path: string;
  before: string;
  now: string;
  /** What screen readers call the two sides. */
  beforeName: string;
  nowName: string;
  fontSize: number;
  /** Scrolls to the first change. */
  reveal?: boolean;
  /** The hunk to show and mark. */
  current?: Hunk;
  /** Shown under lines of the text as it is now. The list must be stable. */
  notes?: LineNote[];
  /** Both must be stable. */
  onHunks?: (hunks: Hunk[]) => void;
  onLine?: (line: number) => void;
}

/** Monaco's diff of two texts, read-only. */
export function DiffView({
  path,
  before,
  now,
  beforeName,
  nowName,
  fontSize,
  reveal,
  current,
  notes,
  onHunks,
  onLine,
}: DiffViewProps) {
  const slot = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<editor.IStandaloneDiffEditor>();
  const monaco = useLoad(loadMonaco).value;
  useEffect(() => {
    if (!monaco || !slot.current) return;
    const language = languageOf(monaco, path);
    const [original, modified] = [
      monaco.editor.createModel(before, language),
      monaco.editor.createModel(now, language),
    ];
    const made = monaco.editor.createDiffEditor(slot.current, {
      ...editorOptions(fontSize),
      readOnly: true,
      lineDecorationsWidth: 18,
      ignoreTrimWhitespace: false,
      renderOverviewRuler: false,
      renderGutterMenu: false,
      renderMarginRevertIcon: false,
    });
    for (const [side, ariaLabel] of [
      [made.getOriginalEditor(), beforeName],
      [made.getModifiedEditor(), nowName],
    ] as const) {
      // The diff editor blanks these names whenever it switches between inline and side by side.
      const name = () => side.getRawOptions().ariaLabel !== ariaLabel && side.updateOptions({ ariaLabel });
      side.onDidChangeConfiguration(name);
      name();
    }
    made.onDidUpdateDiff(() =>
      onHunks?.(
        (made.getLineChanges() ?? []).map((change) => ({
          before: { start: change.originalStartLineNumber, end: change.originalEndLineNumber },
          now: { start: change.modifiedStartLineNumber, end: change.modifiedEndLineNumber },
        })),
      ),
    );
    made.getModifiedEditor().onDidChangeCursorPosition(({ position }) => onLine?.(position.lineNumber));
    made.setModel({ original, modified });
    if (reveal && now) made.revealFirstDiff();
    setView(made);
    return () => {
      onHunks?.([]); // they would name lines of texts that are gone
      made.setModel(null);
      made.dispose();
      original.dispose();
      modified.dispose();
    };
  }, [monaco, path, before, now, beforeName, nowName, fontSize, reveal, onHunks, onLine]);
  useEffect(() => {
    const side = view?.getModifiedEditor();
    if (!current || !side?.getModel()) return;
    const first = Math.max(current.now.start, 1);
    const range = { startLineNumber: first, endLineNumber: current.now.end || first, startColumn: 1, endColumn: 1 };
    side.revealLineInCenterIfOutsideViewport(first);
    const mark = side.createDecorationsCollection([{ range, options: { marginClassName: "current-hunk" } }]);
    return () => mark.clear();
  }, [view, current]);
  useEffect(() => {
    const side = view?.getModifiedEditor();
    if (notes && side?.getModel()) return showNotes(side, notes);
  }, [view, notes]);
  return (
    <div className="diff-view">
      <div ref={slot} />
      {!monaco && <Loading />}
    </div>
  );
}
