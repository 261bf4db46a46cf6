import { useEffect, useRef, useState } from "react";
import { usePreferences } from "../../shell/preferences";
import { Loading, useLoad } from "../../ui";
import { type editor, editorOptions, languageOf, loadMonaco } from "../../ui/monaco";
import type { Lines } from "./hunks";
import { t } from "./messages";

export interface Hunk {
  before: Lines;
  now: Lines;
}

interface DiffViewProps {
  path: string;
  before: string;
  now: string;
  /** The hunk to show and mark. */
  current?: Hunk;
  /** Both must be stable. */
  onHunks: (hunks: Hunk[]) => void;
  onLine: (line: number) => void;
}

/** Monaco's diff of two texts, read-only. */
export function DiffView({ path, before, now, current, onHunks, onLine }: DiffViewProps) {
  const slot = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<editor.IStandaloneDiffEditor>();
  const monaco = useLoad(loadMonaco).value;
  const fontSize = usePreferences((preferences) => preferences.window.fontSize);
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
      [made.getOriginalEditor(), t("before")],
      [made.getModifiedEditor(), t("now")],
    ] as const) {
      // The diff editor blanks these names whenever it switches between inline and side by side.
      const name = () => side.getRawOptions().ariaLabel !== ariaLabel && side.updateOptions({ ariaLabel });
      side.onDidChangeConfiguration(name);
      name();
    }
    made.onDidUpdateDiff(() =>
      onHunks(
        (made.getLineChanges() ?? []).map((change) => ({
          before: { start: change.originalStartLineNumber, end: change.originalEndLineNumber },
          now: { start: change.modifiedStartLineNumber, end: change.modifiedEndLineNumber },
        })),
      ),
    );
    made.getModifiedEditor().onDidChangeCursorPosition(({ position }) => onLine(position.lineNumber));
    made.setModel({ original, modified });
    setView(made);
    return () => {
      onHunks([]); // they would name lines of texts that are gone
      made.setModel(null);
      made.dispose();
      original.dispose();
      modified.dispose();
    };
  }, [monaco, path, before, now, fontSize, onHunks, onLine]);
  useEffect(() => {
    const side = view?.getModifiedEditor();
    if (!current || !side?.getModel()) return;
    const first = Math.max(current.now.start, 1);
    const range = { startLineNumber: first, endLineNumber: current.now.end || first, startColumn: 1, endColumn: 1 };
    side.revealLineInCenterIfOutsideViewport(first);
    const mark = side.createDecorationsCollection([{ range, options: { marginClassName: "current-hunk" } }]);
    return () => mark.clear();
  }, [view, current]);
  return (
    <div className="changes-diff">
      <div ref={slot} />
      {!monaco && <Loading />}
    </div>
  );
}
