import type * as Api from "monaco-editor/editor/editor.api";
import { token } from "../appearance";
import { language } from "../i18n";
import { baseName } from "../paths";

export type { editor, IDisposable, IPosition, IRange, languages } from "monaco-editor/editor/editor.api";
export type Monaco = typeof Api;

let loading: Promise<Monaco> | undefined;
let spoken: string | undefined;

/** The language that Monaco was loaded in, if it was. */
export const monacoLanguage = () => spoken;

/** Loads Monaco from the bundle at first use, themed. It costs some 100 MB, so nothing else imports it directly. */
export function loadMonaco(): Promise<Monaco> {
  loading ??= (async () => {
    spoken = language();
    if (spoken === "zh-CN") await import("monaco-editor/nls/lang/zh-cn");
    return (await import("./setup")).monaco;
  })();
  return loading;
}

/** The options that every editor and diff view starts from. */
export function editorOptions(fontSize: number): Api.editor.IStandaloneEditorConstructionOptions {
  return {
    automaticLayout: true,
    acceptSuggestionOnEnter: "smart",
    contextmenu: false, // its Paste does not work in every webview
    fontFamily: token("font-mono"),
    fontSize,
    lineHeight: Math.round(fontSize * 1.55),
    lineNumbersMinChars: 4,
    minimap: { enabled: false },
    padding: { top: 8 },
    scrollBeyondLastLine: false,
    renderFinalNewline: "on", // a dimmed line number is too faint to read
    scrollbar: { verticalScrollbarSize: 10, horizontalScrollbarSize: 10, useShadows: false },
    overviewRulerBorder: false,
    fixedOverflowWidgets: true,
    unusualLineTerminators: "off",
    unicodeHighlight: { ambiguousCharacters: false, nonBasicASCII: false },
  };
}

const borrowed: Record<string, string> = {
  toml: "ini",
  env: "ini",
  cfg: "ini",
  conf: "ini",
  zsh: "shell",
  mk: "shell",
  makefile: "shell",
  gitignore: "shell",
  vue: "html",
  svelte: "html",
};

/** Monaco's language for a file, by its name or else by its first line. */
export function languageOf(monaco: Monaco, path: string, firstLine = ""): string {
  const name = baseName(path).toLowerCase();
  const all = monaco.languages.getLanguages();
  const found =
    all.find((known) => known.filenames?.some((file) => file.toLowerCase() === name)) ??
    all.find((known) => known.extensions?.some((ext) => name.endsWith(ext))) ??
    all.find((known) => known.firstLine && new RegExp(known.firstLine).test(firstLine));
  const like = Object.entries(borrowed).find(([ext]) => name === ext || name.endsWith(`.${ext}`));
  return found?.id ?? like?.[1] ?? (/^#!.*sh\b/.test(firstLine) ? "shell" : "plaintext");
}
