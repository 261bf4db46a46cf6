import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

test("no class is defined in two style sheets, since the one that loads last would win", () => {
  const sheets = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".css"));
  const defined = sheets.flatMap((sheet) => [
    ...new Set(readFileSync(`src/${sheet}`, "utf8").match(/^\.[\w-]+(?= \{)/gm)),
  ]);
  expect(defined.length).toBeGreaterThan(100);
  expect(defined.filter((name, at) => defined.indexOf(name) !== at)).toEqual([]);
});
