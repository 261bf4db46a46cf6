import * as monaco from "monaco-editor/editor/editor.api";
import EditorWorker from "monaco-editor/editor/editor.worker?worker";
import "./features";
import "monaco-editor/languages/definitions/register.all";
import { openExternal } from "../system";
import { theme } from "./theme";

// The language services are left out: each needs a worker of its own, and none knows the project's imports.
self.MonacoEnvironment = { getWorker: () => new EditorWorker() };

monaco.editor.defineTheme("tokyo-night", theme);
monaco.editor.setTheme("tokyo-night");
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
