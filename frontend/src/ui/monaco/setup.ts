import * as monaco from "monaco-editor/editor/editor.api";
import EditorWorker from "monaco-editor/editor/editor.worker?worker";
import "./features";
import "monaco-editor/languages/definitions/register.all";
import { useAppearance } from "../appearance";
import { openExternal } from "../system";
import { currentTheme } from "./theme";

// The language services are left out: each needs a worker of its own, and none knows the project's imports.
self.MonacoEnvironment = { getWorker: () => new EditorWorker() };

function paint({ theme }: { theme: string }): void {
  monaco.editor.defineTheme(`loop-${theme}`, currentTheme());
  monaco.editor.setTheme(`loop-${theme}`);
}
paint(useAppearance.getState());
useAppearance.subscribe((now, before) => now.theme !== before.theme && paint(now));

monaco.editor.registerLinkOpener({
  open(address) {
    openExternal(address.toString(true));
    return true;
  },
});

// Monaco keeps JSON's colours in its language service.
monaco.languages.register({ id: "json", aliases: ["JSON"], extensions: [".json", ".jsonc", ".jsonl", ".ipynb"] });
monaco.languages.setLanguageConfiguration("json", {
  comments: { lineComment: "//", blockComment: ["/*", "*/"] },
  brackets: [
    ["{", "}"],
    ["[", "]"],
  ],
  autoClosingPairs: [
    { open: "{", close: "}" },
    { open: "[", close: "]" },
    { open: '"', close: '"', notIn: ["string"] },
  ],
});
monaco.languages.setMonarchTokensProvider("json", {
  tokenizer: {
    root: [
      [/"(?:[^"\\]|\\.)*"(?=\s*:)/, "key"],
      [/"(?:[^"\\]|\\.)*"?/, "string"],
      [/-?\d[\d.eE+-]*|true|false|null/, "number"],
      [/\/\/.*|\/\*.*?\*\//, "comment"],
    ],
  },
});

export { monaco };
