import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setLanguage } from "../ui/i18n";
import { inOwnLanguage } from "./engineWords";
import { engineZhCN } from "./messages/engine.zh-CN";

test("the engine's sentences are translated around their values, and others are left alone", () => {
  setLanguage("zh-CN");
  expect(
    [
      "The budget of 7 steps is spent.",
      "The budget of $2 is spent ($2.0100).",
      "Going in circles: the model keeps repeating a file_read call that fails: {1} $& a call that fails: b",
      'MCP server "db" from .mcp.json was not started; approve it in Settings',
      "upstream connect error",
    ].map((text) => inOwnLanguage(text)),
  ).toEqual([
    "7 步的预算已用完。",
    "$2 的预算已用完（$2.0100）。",
    "陷入循环：模型不断重复一个失败的 file_read 调用：{1} $& a call that fails: b",
    '来自 .mcp.json 的 MCP 服务器 "db" 未启动；请在设置中批准',
    "upstream connect error",
  ]);
  setLanguage("en");
  expect(inOwnLanguage("it only reads")).toBe("it only reads");
});

test("every translated phrase is one that the backend still says, with all its values", () => {
  const backend = join(import.meta.dirname, "../../../backend");
  const source = readdirSync(backend, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".go") && !name.endsWith("_test.go"))
    .map((name) => readFileSync(join(backend, name), "utf8"))
    .join("\n");
  for (const [template, translation] of Object.entries(engineZhCN)) {
    const phrases = template.split(/\{\}|[.,] |\.$|^it would /).map((phrase) => phrase.trim());
    expect(phrases.filter((phrase) => !source.includes(phrase))).toEqual([]);
    expect(new Set(translation.match(/\{\d\}/g)).size, template).toBe(template.split("{}").length - 1);
  }
});
