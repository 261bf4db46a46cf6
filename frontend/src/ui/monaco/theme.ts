import type { editor } from "monaco-editor/editor/editor.api";
import { colour, useAppearance } from "../appearance";

const tokens: Record<string, string> = {
  text: " identifier variable",
  "code-comment": "comment",
  purple: "keyword keyword.flow",
  success: "string string.sql attribute.value string.yaml",
  orange: "number number.hex constant attribute.value.number attribute.value.unit",
  "code-type": "type predefined predefined.sql",
  accent: "key keyword.md attribute.name variable.predefined",
  "code-sign": "delimiter delimiter.html delimiter.xml operator regexp string.escape",
  danger: "tag metatag invalid",
  warning: "annotation",
};

/** Monaco's colours, as a variable of tokens.css and an opacity in hexadecimal. */
const colors: Record<string, string> = {
  focusBorder: "accent",
  "editor.background": "bg",
  "editor.foreground": "text",
  "editor.lineHighlightBackground": "code-line",
  "editor.lineHighlightBorder": "bg 00",
  "editor.selectionBackground": "selection cc",
  "editor.inactiveSelectionBackground": "bg-active",
  "editor.findMatchBackground": "found aa",
  "editor.findMatchHighlightBackground": "found 55",
  "editor.wordHighlightBackground": "accent 22",
  "editor.wordHighlightTextBackground": "accent 22",
  "editor.selectionHighlightBackground": "accent 22",
  "editorCursor.foreground": "text",
  "editorLineNumber.foreground": "code-comment",
  "editorLineNumber.activeForeground": "text",
  "editorIndentGuide.background1": "bg-hover",
  "editorIndentGuide.activeBackground1": "border-strong",
  "editorBracketMatch.background": "bg-active",
  "editorBracketMatch.border": "border-strong",
  "editorBracketHighlight.foreground1": "accent",
  "editorBracketHighlight.foreground2": "info",
  "editorBracketHighlight.foreground3": "purple",
  "editorWidget.background": "bg-raised",
  "editorWidget.border": "border-strong",
  "editorStickyScroll.shadow": "border-strong 66",
  "input.background": "bg-input",
  "menu.background": "bg-raised",
  "menu.foreground": "text",
  "list.activeSelectionBackground": "bg-active",
  "list.activeSelectionForeground": "text",
  "list.activeSelectionIconForeground": "text",
  "list.focusHighlightForeground": "accent",
  "list.hoverBackground": "bg-hover",
  "scrollbarSlider.background": "border-strong 80",
  "scrollbarSlider.hoverBackground": "border-strong",
  "diffEditor.insertedLineBackground": "success 14",
  "diffEditor.insertedTextBackground": "success 22",
  "diffEditor.removedLineBackground": "danger 14",
  "diffEditor.removedTextBackground": "danger 26",
  "diffEditor.diagonalFill": "border",
  "diffEditor.unchangedRegionBackground": "bg-panel",
};

/** The theme on show, as Monaco takes it. */
export function currentTheme(): editor.IStandaloneThemeData {
  const resolve = ([name = "", opacity = ""]: string[]) => colour(name) + opacity;
  return {
    base: useAppearance.getState().theme === "dark" ? "vs-dark" : "vs",
    inherit: true,
    rules: Object.entries(tokens).flatMap(([name, kinds]) =>
      kinds.split(" ").map((token) => ({ token, foreground: colour(name) })),
    ),
    colors: Object.fromEntries(Object.entries(colors).map(([part, value]) => [part, resolve(value.split(" "))])),
  };
}
