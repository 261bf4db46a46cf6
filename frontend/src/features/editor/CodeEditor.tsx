import { useCallback, useEffect, useLayoutEffect, useRef } from "react";
import { useDocuments } from "../../shell/documents";
import { type Selection, useActiveFile } from "../../shell/intents";
import { codeSize, usePreferences } from "../../shell/preferences";
import { ContextMenu, useLoad } from "../../ui";
import { type editor, editorOptions, loadMonaco, type Monaco } from "../../ui/monaco";
import { editorMenu } from "./editorMenu";
import { useMargin } from "./margin";
import { rangeOf } from "./place";
import { saveTabsSoon } from "./savedTabs";
import { type FileTab, previewKind, type Side, useTabs } from "./tabs";

interface Shared {
  monaco: Monaco;
  element: HTMLElement;
  view: editor.IStandaloneCodeEditor;
}

const shared: Promise<Shared>[] = [];

/** On each side one editor shows every file in turn, and lives as long as the page. */
function sharedEditor(side: Side): Promise<Shared> {
  shared[side] ??= loadMonaco().then((monaco) => {
    const element = Object.assign(document.createElement("div"), { className: "monaco-host" });
    return { monaco, element, view: monaco.editor.create(element, { ...editorOptions(codeSize()), model: null }) };
  });
  return shared[side];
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

interface Props {
  tab: FileTab;
  model: editor.ITextModel;
  side: Side;
}

export function CodeEditor({ tab: { file, path, content }, model, side }: Props) {
  const slot = useRef<HTMLDivElement>(null);
  const { monaco, element, view } = useLoad(useCallback(() => sharedEditor(side), [side])).value ?? {};
  const { wordWrap, minimap } = usePreferences((preferences) => preferences.window);
  const fontSize = usePreferences(codeSize);
  const inUse = useTabs(({ split }) => (split?.side ?? 0) === side);
  const target = useTabs((state) => (inUse ? state.target : undefined));
  useMargin(model, path);

  useLayoutEffect(() => {
    if (!view || !element || model.isDisposed()) return;
    if (element.parentElement !== slot.current) slot.current?.append(element);
    view.setModel(model);
    view.layout();
    view.restoreViewState(file.viewState);
    const remember = () => {
      if (view.getModel() !== model) return;
      file.viewState = view.saveViewState();
      saveTabsSoon();
    };
    const listeners = [view.onDidChangeCursorSelection(remember), view.onDidScrollChange(remember)];
    return () => {
      remember();
      for (const listener of listeners) listener.dispose();
    };
  }, [view, element, file, model]);

  // WebKit says nothing when what has the focus leaves the page. Monaco would think that it still had it, and never take it.
  useLayoutEffect(() => () => element?.querySelector<HTMLElement>(":focus")?.blur(), [element]);

  useEffect(() => {
    view?.updateOptions({
      ...editorOptions(fontSize),
      wordWrap: wordWrap || previewKind(path) === "markdown" ? "on" : "off",
      minimap: { enabled: minimap },
      ariaLabel: path,
    });
  }, [view, fontSize, wordWrap, minimap, path]);

  useEffect(() => {
    if (!view || !content || !inUse) return;
    useDocuments.setState({ view });
    const publish = () => {
      if (view.getModel() !== model) return;
      const { lineNumber: line = 1, column = 1 } = view.getPosition() ?? {};
      const language =
        monaco?.languages.getLanguages().find(({ id }) => id === model.getLanguageId())?.aliases?.[0] ?? "";
      const { encoding, lineEnding } = content.format.style;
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
  }, [monaco, view, model, path, content, inUse]);

  useLayoutEffect(() => {
    if (!view || !target) return;
    const { keepFocus } = target;
    const range = rangeOf(model, target);
    if (range) {
      view.setSelection(range);
      view.revealRangeInCenterIfOutsideViewport(range, 1);
    }
    // The person may have begun to type elsewhere while the file was loading.
    const focused = document.activeElement;
    const movedOn = focused !== target.focusedThen && focused?.matches(":is(input, textarea):not([data-refocused])");
    if (!keepFocus && !movedOn && !document.querySelector("[aria-modal=true]")) view.focus();
    useTabs.setState({ target: undefined });
  }, [view, model, target]);

  return (
    <ContextMenu items={() => (view ? editorMenu(view) : [])}>
      <div ref={slot} className="editor-slot" data-scope="editor" />
    </ContextMenu>
  );
}
