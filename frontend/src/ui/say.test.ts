import { beforeEach, expect, test } from "vitest";
import { setLanguage } from "./i18n";
import { errorText, say, setCatalog } from "./say";

const inner = { code: "inner", args: [{ text: "{2} $&" }], text: "no {2} $&" };
const outer = { code: "outer", args: [{ text: "a.txt" }, inner], text: "a.txt: no {2} $&" };

beforeEach(() => {
  setLanguage("zh-CN");
  setCatalog({ inner: "内 {1}", outer: "{2} 外 {1}" });
});

test("a phrase is translated from its code, and its values stay as they are", () => {
  expect(say(outer)).toBe("内 {2} $& 外 a.txt");
  expect(say({ code: "joined", args: [{ text: "x: " }, inner], text: "x: no {2} $&" })).toBe("x: 内 {2} $&");
  expect(say({ code: "unknown", text: "as it is" })).toBe("as it is");
  expect(say({ text: "it only reads" }, "it only reads")).toBe("it only reads");
  setLanguage("en");
  expect(say(outer)).toBe(outer.text);
});

test("a failed call is translated, and any other error keeps its words", () => {
  expect(errorText(new Error(JSON.stringify(inner)))).toBe("内 {2} $&");
  for (const text of ["x is not a function", "null", '{"a": 1}']) expect(errorText(new Error(text))).toBe(text);
});

test.each([
  ["The budget of 7 steps is spent.", "7 步的预算已用完。"],
  ["The budget of $2 is spent ($2.0100).", "$2 的预算已用完（$2.0100）。"],
  [
    "Going in circles: the model keeps repeating a file_read call that fails: {1} $& a call that fails: b",
    "陷入循环：模型不断重复一个失败的 file_read 调用：{1} $& a call that fails: b",
  ],
  [
    'MCP server "db" from .mcp.json was not started; approve it in Settings',
    '来自 .mcp.json 的 MCP 服务器 "db" 未启动；请在设置中批准',
  ],
  ["upstream connect error", "upstream connect error"],
])("an old journal's %j is translated without a phrase", (sentence, translation) => {
  expect([say(undefined, sentence), say({ text: "" }, sentence)]).toEqual([translation, translation]);
  setLanguage("en");
  expect(say(undefined, sentence)).toBe(sentence);
});
