import { expect, test } from "vitest";
import { formatBytes } from "./format";
import { setLanguage, translator } from "./i18n";
import { baseName, isWithin, resolveLink } from "./paths";

test("a message takes values as text, and picks its plural", () => {
  const t = translator({ found: "{n} {n|file|files} in {name}" }, { found: "{name} 中有 {n} 个文件" });
  setLanguage("en");
  expect([t("found", { n: 1, name: "$& {n}" }), t("found", { n: 1200, name: "a" })]).toEqual([
    "1 file in $& {n}",
    "1,200 files in a",
  ]);
  setLanguage("zh-CN");
  expect(t("found", { n: 2, name: "a" })).toBe("a 中有 2 个文件");
});

test("every translation names the values that its English does", () => {
  const files = import.meta.glob<Record<string, Record<string, string>>>("../**/messages/{en,zh-CN}.ts", {
    eager: true,
  });
  const names = (text = "") => [...new Set(text.match(/\{\w+\}/g))].sort();
  expect(Object.keys(files).length).toBeGreaterThan(0);
  for (const [path, { en = {} }] of Object.entries(files)) {
    const chinese = files[path.replace("en.ts", "zh-CN.ts")]?.zhCN ?? {};
    for (const [key, text] of Object.entries(en)) expect(names(chinese[key]), `${path}: ${key}`).toEqual(names(text));
  }
});

test("links resolve from their file", () => {
  expect(resolveLink("docs/a.md", "../img/a%20b.png#top")).toBe("img/a b.png");
  expect(resolveLink("docs/a.md", "/100%.md")).toBe("100%.md");
  expect(resolveLink("a.md", "../../x")).toBe("../../x");
});

test("paths split at their own separator", () => {
  expect([baseName("a/b\\c"), baseName("C:\\a\\b")]).toEqual(["b\\c", "b"]);
  expect([isWithin("src2/a", "src"), isWithin("src/a", "src")]).toEqual([false, true]);
});

test("sizes are short", () => {
  expect([0, 1023, 1536, 300 * 2 ** 20].map(formatBytes)).toEqual(["0 B", "1023 B", "1.5 KB", "300 MB"]);
});
