import { useEffect, useLayoutEffect, useRef } from "react";
import { useDocuments } from "../../shell/documents";
import { type Selection, useActiveFile } from "../../shell/intents";
import { usePreferences } from "../../shell/preferences";
import { ContextMenu, useLoad } from "../../ui";
import { type editor, editorOptions, loadMonaco, type Monaco } from "../../ui/monaco";
import { editorMenu } from "./editorMenu";
import { useMargin } from "./margin";
import { type FileTab, previewKind, useTabs } from "./tabs";

interface Shared {
  monaco: Monaco;
  element: HTMLElement;
  view: editor.IStandaloneCodeEditor;
}

let shared: Promise<Shared> | undefined;

/** One editor shows every file in turn, and lives as long as the page. */
function sharedEditor(): Promise<Shared> {
  shared ??= loadMonaco().then((monaco) => {
    const element = Object.assign(document.createElement("div"), { className: "monaco-host" });
    const view = monaco.editor.create(element, {
      ...editorOptions(usePreferences.getState().window.fontSize),
      model: null,
    });
    useDocuments.setState({ view });
    return { monaco, element, view };
  });
  return shared;
}

function selectionOf(view: editor.ICodeEditor, path: string): Selection | undefined {
  const range = view.getSelection();
  const text = range && view.getModel()?.getValueInRange(range);
  if (!range || !text) return undefined;
  return {
    path,
    text,
    startLine: range.startLineNumber,
    endLine: range.endLineNumber - (range.endColumn === 1 ? 1 : 0),
  };
}

export function CodeEditor({ tab: { file, path, content }, model }: { tab: FileTab; model: editor.ITextModel }) {
  const slot = useRef<HTMLDivElement>(null);
  const { monaco, element, view } = useLoad(sharedEditor).value ?? {};
  const { fontSize, wordWrap, minimap } = usePreferences((preferences) => preferences.window);
  const target = useTabs((state) => state.target);
  useMargin(model, path);

  useLayoutEffect(() => {
    if (!view || !element || model.isDisposed()) return;
    if (element.parentElement !== slot.current) slot.current?.append(element);
    view.setModel(model);
    view.layout();
    view.restoreViewState(file.viewState);
    return () => {
      file.viewState = view.saveViewState();
    };
  }, [view, element, file, model]);

  useEffect(() => {
    view?.updateOptions({
      ...editorOptions(fontSize),
      wordWrap: wordWrap || previewKind(path) === "markdown" ? "on" : "off",
      minimap: { enabled: minimap },
      ariaLabel: path,
    });
  }, [view, fontSize, wordWrap, minimap, path]);

  useEffect(() => {
    if (!view || !content) return;
    const publish = () => {
      if (view.getModel() !== model) return;
      const { lineNumber: line = 1, column = 1 } = view.getPosition() ?? {};
      const language =
        monaco?.languages.getLanguages().find(({ id }) => id === model.getLanguageId())?.aliases?.[0] ?? "";
      const { encoding, lineEnding } = content;
      useActiveFile.setState({
        file: {
          path,
          text: { line, column, language, encoding, lineEnding, selection: () => selectionOf(view, path) },
        },
      });
    };
    publish();
    const listeners = [view.onDidChangeCursorPosition(publish), view.onDidChangeModelLanguage(publish)];
    return () => {
      for (const listener of listeners) listener.dispose();
    };
  }, [monaco, view, model, path, content]);

  useLayoutEffect(() => {
    if (!view || !target) return;
    const { line, column = 1, length = 0, keepFocus } = target;
    if (line) {
      const range = model.validateRange({
        startLineNumber: line,
        startColumn: column,
        endLineNumber: line,
        endColumn: column + length,
      });
      view.setSelection(range);
      view.revealRangeInCenterIfOutsideViewport(range, 1);
    }
    // The person may have begun to type elsewhere while the file was loading.
    const movedOn = document.activeElement !== target.focusedThen && document.activeElement?.matches("input, textarea");
    if (!keepFocus && !movedOn && !document.querySelector("[aria-modal=true]")) view.focus();
    useTabs.setState({ target: undefined });
  }, [view, model, target]);

  return (
    <ContextMenu items={() => (view ? editorMenu(view) : [])}>
      <div ref={slot} className="editor-slot" data-scope="editor" />
    </ContextMenu>
  );
}
