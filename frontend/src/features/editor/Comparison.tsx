import { useEffect, useRef } from "react";
import { codeSize, usePreferences } from "../../shell/preferences";
import { useLoad } from "../../ui";
import { type editor, editorOptions, loadMonaco } from "../../ui/monaco";
import { t } from "./messages";

/** The file on disk beside the unsaved text, which stays editable. */
export function Comparison({ disk, model }: { disk: string; model: editor.ITextModel }) {
  const slot = useRef<HTMLDivElement>(null);
  const monaco = useLoad(loadMonaco).value;
  const fontSize = usePreferences(codeSize);
  useEffect(() => {
    if (!monaco || !slot.current) return;
    const original = monaco.editor.createModel(disk, model.getLanguageId());
    const view = monaco.editor.createDiffEditor(slot.current, {
      ...editorOptions(fontSize),
      useInlineViewWhenSpaceIsLimited: false,
      ignoreTrimWhitespace: false,
      originalAriaLabel: t("onDisk"),
      modifiedAriaLabel: t("unsaved"),
    });
    view.setModel({ original, modified: model });
    return () => {
      view.dispose();
      original.dispose();
    };
  }, [monaco, disk, model, fontSize]);
  return (
    <div className="editor-slot">
      <div ref={slot} className="monaco-host" />
    </div>
  );
}
