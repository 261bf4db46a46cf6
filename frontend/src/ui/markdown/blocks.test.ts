import { expect, test } from "vitest";
import { blocksOf } from "./blocks";

test.each([
  [["One.\n\n", "# Two\n\n", "Thr"]],
  [["1. a\n\n   more\n\n2. b\n\n", "After."]],
  [["````md\n```\n\ncode\n```\n\nstill\n````\n\n", "```a``` is inline.\n\n", "~~~\n\nopen"]],
])("growing Markdown is cut only between blocks: %j", (blocks) => {
  expect(blocksOf(blocks.join(""))).toEqual(blocks);
});
